// Sampling and training, beside FairDiff's pipeline in PyTorch and its denoiser in onnxruntime-web.
import { readFileSync } from "node:fs";
import path from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "../scripts/chromium.ts";
import { openCorePage, openModel } from "../tests/browser/core-page.ts";
import { downloaded } from "../tests/browser/page.ts";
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

const inScratch = (name: string): string => path.join(scratchFolder, name);
const checkpoint = ["--model", inScratch("checkpoint.pt"), "--stats", inScratch("stats.pt")];
const chainSteps = 100;
const cudaClouds = 1024;
const small = { count: 300, steps: "10000" };
const large = { count: 3000, steps: "50000" };

function sample(out: string, count: number, ...more: string[]): ReturnType<typeof timeCommand> {
  return timeCommand(["sample", "--count", String(count), "--seed", String(seed), "--out", inScratch(out), ...more]);
}

async function bundledModel(count: number, peerMs: number): Promise<void> {
  const peer = { name: "FairDiff, PyTorch and OpenCV", ms: count * peerMs };
  const job = `${count} masks from the built-in model`;
  report(
    job,
    "command line, 1 thread, PNGs",
    sample(`pngs-${count}`, count, "--threads", "1", "--formats", "masks"),
    peer,
  );
  report(job, "command line, 1 thread, every format", sample(`all-${count}`, count, "--threads", "1"), peer);

  const inPackage = timePackage({ count, seed }, ({ DiffusionModel }, _, { count, seed }) => () => {
    const model = DiffusionModel.bundled();
    model.sample(model.orders(count), { seed });
  });
  report(job, "JS package", inPackage, peer);

  let zipMs = 0;
  const inPage = await timePage("generate", 1, async (page) => {
    await page.getByLabel("Count").fill(String(count));
    await page.getByLabel("Run on").selectOption("CPU");
    const ms = await elapsedMs(async () => {
      await page.getByRole("button", { name: "Generate", exact: true }).click();
      await page.getByText(`${count} masks from`).waitFor();
    });
    zipMs = await elapsedMs(() => downloaded(page.getByRole("button", { name: "Download zip" })));
    return ms;
  });
  report(job, "page, 1 worker", inPage, peer);
  report(job, "page, 1 worker, and a zip of every format", { ...inPage, ms: inPage.ms + zipMs }, peer);
}

/** On the masks that `bundledModel` wrote. */
async function training(count: number, steps: string): Promise<void> {
  const [masks, job] = [inScratch(`pngs-${count}/masks`), `Training on ${count} masks, ${steps} steps`];
  const native = timeCommand(["train", "--masks", masks, "--steps", steps, "--out", inScratch(`${count}.safetensors`)]);
  report(job, "command line", native);
  const inPackage = timePackage({ masks, steps: Number(steps) }, ({ TrainingReader }, fs, { masks, steps }) => () => {
    const names = fs.readdirSync(masks);
    const contents = names.map((name) => fs.readFileSync(`${masks}/${name}`));
    const files = names.map((name, handle) => ({ handle, path: name, size_bytes: contents[handle]?.length }));
    const session = new TrainingReader(files, { read: (handle) => contents[handle] ?? new Uint8Array() }).finish();
    session.start(steps, 1);
    // In parts, as a program that shows progress would.
    while (session.advance(100) !== undefined);
  });
  report(job, "JS package", inPackage, { name: "the command line", ms: native.ms });
  const inPage = await timePage("generate", 1, (page) =>
    elapsedMs(async () => {
      await page.getByLabel("Choose folder").setInputFiles(masks);
      await page.getByLabel("Training steps").fill(steps);
      await page.getByRole("button", { name: "Train", exact: true }).click();
      await page.getByText("Trained after").waitFor();
    }),
  );
  report(job, "page", inPage, { name: "the command line", ms: native.ms });
}

/** The best of three runs of `steps` denoiser calls. The peer is spared the reverse step's arithmetic and its noise. */
function onnxScript(provider: string, steps: number): string {
  return `(async () => {
    const ort = await import("/onnx/ort.${provider}.min.mjs");
    ort.env.wasm.numThreads = 1;
    const options = { executionProviders: ["${provider}"], ${provider === "webgpu" ? `preferredOutputLocation: "gpu-buffer"` : ""} };
    const session = await ort.InferenceSession.create("/scratch/denoiser.onnx", options);
    const random = (...shape) => new ort.Tensor(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, Math.random), shape);
    let bestMs = Infinity;
    for (let run = 0; run < 3; run++) {
      const startMs = performance.now();
      let points = random(1, 512, 3);
      for (let step = 0; step < ${steps}; step++) points = (await session.run({ points, context: random(1, 1, 259) })).noise;
      await points.getData();
      bestMs = Math.min(bestMs, performance.now() - startMs);
    }
    return bestMs;
  })()`;
}

async function fairdiffInBrowser(): Promise<void> {
  const browser = await chromium.launch(launchOptions());
  try {
    const page = await browser.newPage();
    const core = await openCorePage(page, { onnx: onnxRuntimeFolder(), scratch: scratchFolder });
    const model = await openModel(
      core,
      ["checkpoint.pt", "stats.pt"].map((name) => readFileSync(inScratch(name))),
    );
    const gpu = await core.evaluateHandle(({ DiffusionGpu }) => DiffusionGpu.open());
    const isHardware = await gpu.evaluate((gpu) => gpu.isHardware);
    const onGpu = await gpu.evaluateHandle((gpu, model) => gpu.load(model), model);
    const runs = [
      { provider: "wasm", via: "wasm, 1 thread", sampler: model, steps: chainSteps },
      {
        provider: "webgpu",
        via: isHardware ? "WebGPU" : "WebGPU, emulated",
        sampler: onGpu,
        steps: isHardware ? chainSteps : 4,
      },
    ];
    for (const { provider, via, sampler, steps } of runs) {
      const ms = await page.evaluate(
        async ({ sampler, settings }) => {
          let bestMs = Infinity;
          for (let run = 0; run < 3; run++) {
            const startMs = performance.now();
            await sampler.sample([{ number: 1 }], settings);
            bestMs = Math.min(bestMs, performance.now() - startMs);
          }
          return bestMs;
        },
        { sampler, settings: { seed, steps } },
      );
      const peer = { name: "onnxruntime-web", ms: await page.evaluate<number>(onnxScript(provider, steps)) };
      report(`FairDiff's network, 1 cloud, ${steps} steps`, via, { ms }, peer);
    }
  } finally {
    await browser.close();
  }
}

export default async function benchmark(): Promise<void> {
  const peer = runPeer<{ chain_ms: number; fill_ms: number; cuda_ms?: number }>("fairdiff.py", [
    scratchFolder,
    "--cuda",
    String(cudaClouds),
  ]);
  for (const { count, steps } of flags.large ? [small, large] : [small]) {
    await bundledModel(count, peer.chain_ms + peer.fill_ms);
    await training(count, steps);
  }
  const native = sample("fairdiff", 8, ...checkpoint, "--threads", "1", "--formats", "clouds");
  report(`FairDiff's network, 8 clouds, ${chainSteps} steps`, "command line, 1 thread", native, {
    name: "PyTorch",
    ms: 8 * peer.chain_ms,
  });
  if (peer.cuda_ms) {
    const onGpu = sample("gpu", cudaClouds, ...checkpoint, "--backend", "gpu", "--formats", "clouds");
    report(`FairDiff's network, ${cudaClouds} clouds, ${chainSteps} steps`, "command line, GPU", onGpu, {
      name: "PyTorch, CUDA, warm",
      ms: peer.cuda_ms,
    });
  }
  await fairdiffInBrowser();
}
