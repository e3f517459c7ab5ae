// Whole-set scores of features, beside prdc and SciPy, and of mask files. With $SEGFAIR_NETWORK, an .onnx for
// 224 x 224, also that network beside onnxruntime-web.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { giveSet } from "../tests/browser/quality-page.ts";
import { seededRandom } from "../tests/browser/random.ts";
import { makeCohort } from "./cohorts.ts";
import {
  elapsedMs,
  flags,
  onnxRuntimeFolder,
  report,
  runPeer,
  scratchFolder,
  seed,
  timeCommand,
  timePage,
} from "./harness.ts";
import { timePackage } from "./package.ts";

const dimension = 2048;
const imagesPerSet = 12;
const uniform = seededRandom(seed);
const npyHeaderBytes = 128;

function writeNpy(name: string, values: Float32Array | Uint8Array, shape: number[]): string {
  const dtype = values instanceof Float32Array ? "<f4" : "|u1";
  const header = `{'descr': '${dtype}', 'fortran_order': False, 'shape': (${shape.join(", ")}), }`.padEnd(117) + "\n";
  const file = path.join(scratchFolder, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(
    file,
    Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), new Uint8Array(values.buffer)]),
  );
  return file;
}

/** Like pooled activations: not negative, with a few shared factors and noise. */
function featureSets(count: number): string[] {
  const factors = Array.from({ length: 16 }, () => Float32Array.from({ length: dimension }, () => uniform() - 0.5));
  return [0, 0.02].map((shift, index) => {
    const values = Float32Array.from({ length: count * dimension }, () => 0.3 * uniform() + shift);
    for (let row = 0; row < count; row++) {
      const sample = values.subarray(row * dimension, (row + 1) * dimension);
      for (const factor of factors) {
        const weight = uniform() - 0.5;
        sample.forEach((value, at) => (sample[at] = value + weight * (factor[at] ?? 0)));
      }
    }
    values.forEach((value, at) => (values[at] = Math.max(0, value)));
    return writeNpy(`${count}-${index}.npy`, values, [count, dimension]);
  });
}

/** From the second set's arrival until the whole sets' scores show. */
async function giveSets(page: Page, [real = "", generated = ""]: string[]): Promise<number> {
  await giveSet(page, "Real set", real);
  return elapsedMs(async () => {
    await giveSet(page, "Generated set", generated);
    await page.locator("[data-metric=mmd]").waitFor();
  });
}

async function timeScores(count: number, hasPeer: boolean): Promise<void> {
  const job = `Quality scores, ${count.toLocaleString("en")} a side, 2,048 features`;
  const files = featureSets(count);
  const theirs = hasPeer ? runPeer<Record<string, number> & { ms: number }>("quality.py", files) : undefined;
  const peer = theirs && { name: "prdc and SciPy", ms: theirs.ms };
  const command = ["quality", "--real", files[0] ?? "", "--generated", files[1] ?? "", "--threads", "1", "--json"];
  const timing = timeCommand([...command, "--draws", "0"]);
  const ours = JSON.parse(timing.stdout) as Record<string, number>;
  for (const [name, value] of Object.entries(theirs ?? {}).filter(([name]) => name !== "ms")) {
    // prdc works in f32 here, so a few samples on a ball's edge may fall the other way.
    const tolerance = name === "fid" ? 1e-5 * value : 2 / count;
    if (!(Math.abs((ours[name] ?? NaN) - value) <= tolerance))
      throw new Error(`${name} is ${ours[name]}, not ${value}`);
  }
  report(job, "command line, 1 thread", timing, peer);
  let baselineMs = 0;
  const inPage = await timePage("quality", 1, async (page) => {
    const ms = await giveSets(page, files);
    baselineMs = await elapsedMs(() => page.getByText("95% range").first().waitFor());
    return ms;
  });
  report(job, "page, 1 worker", inPage, peer);
  report("The baseline after that, 100 draws of 250", "page, 1 worker", { ms: baselineMs });
  const inPackage = timePackage({ files, dimension, npyHeaderBytes }, (core, fs, input) => () => {
    const [real, generated] = input.files.map((file) => {
      const values = new Float32Array(fs.readFileSync(file).buffer, input.npyHeaderBytes);
      return core.QualitySet.fromRows(Float64Array.from(values), input.dimension);
    });
    if (real && generated) new core.QualityComparison(real, generated).summary();
  });
  report(job, "JS package", inPackage, peer);
}

async function timeMaskFiles(count: number): Promise<void> {
  const cohort = makeCohort("png", count, count);
  const [real = "", generated = ""] = ["truth", "pred"].map((side) => path.join(cohort, side));
  const kinds = [
    ["pixels", "Pixels"],
    ["outlines", "Outlines of disc and cup"],
  ] as const;
  for (const [features, label] of kinds) {
    const job = `Quality scores, ${count.toLocaleString("en")} masks a side, by ${features}`;
    const sets = ["--real", real, "--generated", generated, "--features", features];
    report(job, "command line, 1 thread", timeCommand(["quality", ...sets, "--threads", "1", "--draws", "0"]));
    const inPage = await timePage("quality", 1, async (page) => {
      await page.getByLabel(label).check();
      return giveSets(page, [real, generated]);
    });
    report(job, "page, 1 worker", inPage);
    const inPackage = timePackage({ folders: [real, generated], features }, (core, fs, input) => () => {
      const [real, generated] = input.folders.map((folder) => {
        const paths = fs.readdirSync(folder).map((name) => `${folder}/${name}`);
        const files = paths.map((path, handle) => ({ handle, path, size_bytes: fs.statSync(path).size }));
        const source = { read: (handle: number) => fs.readFileSync(paths[handle] ?? "") };
        const plan = core.planQualitySet(folder, files, source, input.features === "outlines" ? { side: "" } : null);
        return core.FeatureExtractor[input.features]().read(plan, source);
      });
      if (real && generated) new core.QualityComparison(real, generated).summary();
    });
    report(job, "JS package", inPackage);
  }
}

/** Inference alone, in the same browser, after one run to warm up. */
async function onnxRuntimeMs(page: Page, network: string): Promise<number> {
  const peerPage = await (await page.context().browser()?.newContext())?.newPage();
  if (!peerPage) throw new Error("The browser has closed.");
  await peerPage.route("**/*", (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    const file = path.join(onnxRuntimeFolder(), name);
    return route.fulfill(
      name
        ? { path: file }
        : { contentType: "text/html", body: "<input type=file><script src=ort.wasm.min.js></script>" },
    );
  });
  await peerPage.goto("https://peer.invalid/");
  await peerPage.locator("input").setInputFiles(network);
  return peerPage.evaluate<number>(`(async () => {
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create(await document.querySelector("input").files[0].arrayBuffer());
    const image = new ort.Tensor(Float32Array.from({ length: 3 * 224 * 224 }, Math.random), [1, 3, 224, 224]);
    const run = () => session.run({ [session.inputNames[0]]: image });
    await run();
    const startMs = performance.now();
    for (let count = 0; count < ${imagesPerSet}; count++) await run();
    return (performance.now() - startMs) / ${imagesPerSet};
  })()`);
}

/** Runs in the page: how long the generated set is being read. */
const secondSetMs = `new Promise((resolve) => {
  let startMs;
  new MutationObserver(() => {
    if (document.body.textContent.includes("Reading the generated set")) startMs ??= performance.now();
    else if (startMs) resolve(performance.now() - startMs);
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
})`;

async function timeNetwork(network: string): Promise<void> {
  const folders = ["real", "generated"].map((side) => {
    for (let index = 0; index < imagesPerSet; index++) {
      const levels = Uint8Array.from({ length: 256 * 256 * 3 }, () => 256 * uniform());
      writeNpy(`${side}/${index}.npy`, levels, [256, 256, 3]);
    }
    return path.join(scratchFolder, side);
  });
  const peer = { name: "onnxruntime-web", ms: 0 };
  const timing = await timePage("quality", 1, async (page) => {
    await page.getByLabel("A network (ONNX)").check();
    await giveSet(page, "Network", network);
    // Timed over the second set, when the network is loaded and warm as the peer's is.
    const whole = giveSets(page, folders);
    const ms = (await page.evaluate<number>(secondSetMs)) / imagesPerSet;
    await whole;
    await page.getByRole("button", { name: "Start over" }).click();
    peer.ms = await onnxRuntimeMs(page, network);
    return ms;
  });
  const job = `${path.basename(network)}, per image`;
  report(job, "page, 1 worker", timing, peer);
  const [real = "", generated = ""] = folders;
  const sets = ["--real", real, "--generated", generated, "--features", network];
  const native = timeCommand(["quality", ...sets, "--threads", "1", "--draws", "0"]);
  report(job, "command line, with loading", { ...native, ms: native.ms / (2 * imagesPerSet) });
  const inPackage = timePackage({ network, real }, (core, fs, { network, real }) => {
    const names = fs.readdirSync(real);
    const contents = names.map((name) => fs.readFileSync(`${real}/${name}`));
    const files = names.map((name, handle) => ({ handle, path: name, size_bytes: contents[handle]?.length }));
    const source = { read: (handle: number) => contents[handle] ?? new Uint8Array() };
    const extractor = core.FeatureExtractor.network(network, fs.readFileSync(network));
    return () => void extractor.read(core.planQualitySet("real", files, source), source, () => undefined);
  });
  report(job, "JS package", { ...inPackage, ms: inPackage.ms / imagesPerSet });
}

export default async function qualityBenchmark(): Promise<void> {
  if (process.env.SEGFAIR_NETWORK) await timeNetwork(path.resolve(process.env.SEGFAIR_NETWORK));
  await timeScores(200, true);
  await timeScores(2000, true);
  await timeMaskFiles(200);
  if (!flags.large) return;
  await timeScores(10_000, false);
  await timeMaskFiles(1000);
}
