import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { inflateRawSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { openModel, openCorePage } from "./core-page.ts";
import { data, downloaded, drop, expect, expectAccessible, openPage, segfair, test } from "./fixtures.ts";
import { giveSet } from "./quality-page.ts";

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
const samples = (page: Page) => page.getByRole("region", { name: "Samples" });
const captions = (page: Page) => samples(page).locator(".sample-gallery figcaption").allTextContents();

async function generate(page: Page, fields: Record<string, string>, outcome: RegExp): Promise<void> {
  for (const [name, value] of Object.entries(fields))
    await page.getByRole("spinbutton", { name, exact: true }).fill(value);
  await button(page, "Generate").click();
  await expect(samples(page).getByRole("status")).toHaveText(outcome, { timeout: 120_000 });
}

/** The text of a zip's first file. */
function firstMember(zip: Buffer): string {
  return String(inflateRawSync(zip.subarray(30 + zip.readUInt16LE(26) + zip.readUInt16LE(28))));
}

test("one button turns noise into masks, which download and go on to the quality view", async ({ page }) => {
  await openPage(page, "generate");
  await expect(page.getByText("trained on procedural phantoms")).toContainText("Runs on the CPU");
  await generate(page, {}, /^24 masks from Phantoms .* on the CPU/);
  const [scrubber, canvas] = [page.getByRole("slider"), samples(page).locator("canvas").first()];
  await expect(scrubber).toHaveAttribute("aria-valuetext", "Masks");
  const picture = () => canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
  const mask = await picture();
  await scrubber.fill("3");
  await expect(scrubber).toHaveAttribute("aria-valuetext", "Step 3 of 20");
  await expect.poll(picture).not.toBe(mask);
  await expectAccessible(page);

  const folder = test.info().outputPath("native");
  segfair("sample", "--count", "12", "--formats", "masks", "--out", folder);
  const rows = readFileSync(path.join(folder, "samples.csv"), "utf8").trim().split("\n").slice(1);
  for (const [at, caption] of (await captions(page)).entries()) {
    const [, , group = "", , ratio] = rows[at]?.split(",") ?? [];
    expect(caption).toContain(group);
    expect(Math.abs(Number(caption.split("vCDR")[1]) - Number(ratio))).toBeLessThan(0.011);
  }

  const zip = (await downloaded(button(page, "Download zip"))).toString("latin1");
  for (const file of ["masks/#.png", "fairdiff/#.png", "clouds/#.xyz", "fairseg/#.npz", "samples.csv"]) {
    expect(zip).toContain(file.replace("#", "synthetic_s0_000024"));
  }

  await page.getByText("Equal scale").click();
  await button(page, "Generate the 500 lacking cases").click();
  await button(page, "Cancel").click();
  await generate(page, { Count: "5" }, /^5 masks/);
  await button(page, "Send to quality").click();
  await expect(page).toHaveURL(/#quality$/);
  await expect(page.getByText("starts once the real set is here")).toBeVisible();
});

test("with no data at all, a model is trained and its samples are compared with its masks", async ({ page }) => {
  await openPage(page, "generate");
  await button(page, "Use synthetic masks").click();
  await expect(page.getByText("120 masks have a cup and a disc")).toBeVisible();
  await page.getByLabel("Groups from").selectOption("phantom");
  await page.getByLabel("Training steps").fill("500");
  await button(page, "Train").click();
  await button(page, "Generate from it").click();
  await button(page, "Send to quality").click();
  await expect(page.getByText(/24 generated samples against 120 real ones/)).toBeVisible();
});

const waysToGiveTables: Record<string, (page: Page, folder: string) => Promise<void>> = {
  "with the masks": (page, folder) => page.getByLabel("Choose folder").setInputFiles(folder),
  "in a zip with the masks": async (page, folder) => {
    // More than the page writes at a time.
    await generate(page, { Count: "400" }, /^400 masks/);
    for (const format of ["red and blue", ".xyz clouds", "FairSeg .npz"]) await page.getByLabel(format).uncheck();
    writeFileSync(`${folder}.zip`, await downloaded(button(page, "Download zip")));
    await giveSet(page, "Training masks", `${folder}.zip`);
    await expect(page.getByText("samples.csv describes 400 of the 400 cases")).toBeVisible();
    await page.getByRole("spinbutton", { name: "Count", exact: true }).fill("24");
  },
  "later, one for each site": async (page, folder) => {
    await page.getByLabel("Choose folder").setInputFiles(path.join(folder, "masks"));
    const [header, ...rows] = readFileSync(path.join(folder, "samples.csv"), "utf8").trim().split("\n");
    for (const [site, own] of [rows.slice(0, 12), rows.slice(12)].entries()) {
      writeFileSync(`${folder}-${site}.csv`, [header, ...own].join("\n"));
      await giveSet(page, "Case table", `${folder}-${site}.csv`);
      await expect(page.getByText(`describes ${own.length} of the 30 cases`)).toBeVisible();
    }
  },
};

for (const [way, giveFiles] of Object.entries(waysToGiveTables)) {
  test(`samples take their groups to the quality view, from tables that come ${way}`, async ({ page }) => {
    const folder = test.info().outputPath("eyes");
    segfair("sample", "--count", "30", "--formats", "masks", "--out", folder);
    await openPage(page, "generate");
    await giveFiles(page, folder);
    await page.getByLabel("Groups from").selectOption("phantom");
    await page.getByLabel("Training steps").fill("500");
    await button(page, "Train").click();
    await expect(button(page, "Generate from it")).toBeVisible();
    await page.getByLabel("Group", { exact: true }).selectOption("healthy");
    await button(page, "Generate from it").click();
    await expect(samples(page).getByRole("status")).toContainText("24 masks from Your model 1");
    await button(page, "Send to quality").click();
    const generatedIn = (group: string) =>
      page
        .getByRole("row", { name: `phantom: ${group}` })
        .getByRole("cell")
        .nth(1);
    await expect(generatedIn("healthy")).toHaveText("24");
    await expect(generatedIn("glaucoma")).toHaveText("0");
    await expect(page.getByText("In no group of phantom")).toHaveCount(0);

    await giveSet(page, "Generated set", path.join(folder, "masks"));
    await expect(page.getByText("No phantom group is stated for the generated samples")).toBeVisible();
  });
}

test("labels typed for training go on to the quality view, and a refused column is not shown as chosen", async ({
  page,
}) => {
  const folder = test.info().outputPath("eyes");
  segfair("sample", "--count", "40", "--formats", "masks", "--out", folder);
  const rows = readdirSync(path.join(folder, "masks")).map((name, at) => `${name},town ${at % 36}`);
  writeFileSync(path.join(folder, "samples.csv"), ["id,town", ...rows].join("\n"));
  await openPage(page, "generate");
  await page.getByLabel("Choose folder").setInputFiles(folder);
  await expect(page.getByText("40 masks have a cup and a disc")).toBeVisible();
  const labels = page.getByLabel("Labels", { exact: true });
  await labels.fill("cup=2,rim=1");
  await labels.press("Enter");
  await page.getByLabel("Groups from").selectOption("town");
  await expect(labels).toBeFocused();
  await expect(page.getByRole("alert")).toContainText("town");
  await expect(page.getByLabel("Groups from").locator(":checked")).toHaveText("No groups");

  await page.getByLabel("Training steps").fill("500");
  await button(page, "Train").click();
  await button(page, "Generate from it").click();
  await button(page, "Send to quality").click();
  await expect(page.getByLabel("Labels of the real masks")).toHaveValue("cup=2,rim=1");
  await expect(page.getByText(/generated samples against 40 real ones/)).toBeVisible();
});

test("training in the page stops, resumes, saves, reopens and tops up the groups", async ({ page }) => {
  const folder = test.info().outputPath("eyes");
  segfair("sample", "--count", "30", "--formats", "masks", "--out", folder);
  await openPage(page, "generate");
  await page.getByLabel("Choose folder").setInputFiles(folder);
  await expect(page.getByText("30 masks have a cup and a disc")).toBeVisible();
  await page.getByLabel("Groups from").selectOption("phantom");
  await expect(page.getByText(/Groups: glaucoma \d+, healthy \d+, tilted \d+/)).toBeVisible();
  await page.getByLabel("Training steps").fill("3000");
  await button(page, "Train").click();
  await expect(page.getByRole("img", { name: "Training loss", exact: true })).toBeVisible();
  await button(page, "Stop").click();
  await button(page, "Resume").click();
  await expect(page.getByText("Trained after 3,000 steps")).toBeVisible({ timeout: 120_000 });

  await page.getByText("Equal scale").click();
  await button(page, /^Generate the \d+ lacking cases$/).click();
  await expect(
    page.getByText(/^(1 of \d+ samples lies|(?!1 )\d+ of \d+ samples lie) within .* px of a training mask/),
  ).toBeVisible();
  const lacking = await captions(page);
  expect(lacking.filter((caption) => /^(glaucoma|tilted)vCDR .* px from synthetic_s0_/.test(caption))).toEqual(lacking);
  await expectAccessible(page);

  await expect(page.getByText("This model derives from patients’ masks")).toBeVisible();
  const saved = test.info().outputPath("saved.safetensors");
  writeFileSync(saved, await downloaded(button(page, "Save model")));
  await drop(page.getByRole("group", { name: "Model files" }), [saved]);
  await expect(page.getByRole("option", { name: "saved.safetensors" })).toBeAttached();
  await button(page, /^Generate the \d+ lacking cases$/).click();
  await expect(samples(page).getByRole("status")).toContainText("from saved.safetensors");
  await expect.poll(() => captions(page)).toEqual(lacking);
});

test("samples are checked for copies only against the masks that their model was trained on", async ({ page }) => {
  const folder = test.info().outputPath("eyes");
  segfair("sample", "--count", "30", "--formats", "masks,fairseg", "--out", folder);
  const copyCells = async (): Promise<string[]> => {
    const zip = await downloaded(button(page, "Download zip"));
    const rows = firstMember(zip).trim().split("\n").slice(1);
    expect(rows).toHaveLength(24);
    return [...new Set(rows.map((row) => row.split(",")[7] ?? ""))];
  };
  const openGenerate = () => page.getByRole("link", { name: "Generate" }).click();
  const caveat = page.getByText("Not checked here for copies of the model’s training masks");
  await openPage(page, "generate");
  await giveSet(page, "Training masks", path.join(folder, "masks"));
  await page.getByLabel("Training steps").fill("500");
  await button(page, "Train").click();
  await button(page, "Generate from it").click();
  await button(page, "Send to quality").click();
  await expect(page.getByText(/24 generated samples against 30 real ones/)).toBeVisible();
  await expect(caveat).toBeHidden();

  await openGenerate();
  await button(page, "Use other masks").click();
  await button(page, "Use synthetic masks").click();
  await expect(page.getByText("120 masks have a cup and a disc")).toBeVisible();
  await generate(page, { Seed: "1" }, /^24 masks from Your model 1/);
  await expect(samples(page)).toContainText("Not checked for copies of patients: the masks given are not the set");
  await expect(samples(page)).not.toContainText("px from");
  expect(await copyCells()).toEqual(["not checked"]);
  await button(page, "Send to quality").click();
  await expect(caveat).toBeVisible();
  await expect(page.getByText("starts once the real set is here")).toBeVisible();

  // The training masks again, in another encoding.
  await openGenerate();
  await button(page, "Use other masks").click();
  await giveSet(page, "Training masks", path.join(folder, "fairseg"));
  await expect(samples(page)).toContainText(/of 24 samples lies? within .* px of a training mask/);
  await expect(samples(page)).not.toContainText("Not checked");
  expect((await captions(page)).filter((caption) => !caption.includes("px from synthetic_s0_"))).toEqual([]);
  expect(["true", "false"]).toEqual(expect.arrayContaining(await copyCells()));
  await button(page, "Send to quality").click();
  await expect(page.getByText(/24 generated samples against 30 real ones/)).toBeVisible();
  await expect(caveat).toBeHidden();
});

test("WebGPU makes the CPU's masks, and the CPU takes over when the device is lost", async ({ page }) => {
  await openPage(page, "generate");
  await generate(page, { Count: "13", Steps: "3" }, /on the CPU/);
  await button(page, "Show more").click();
  const onCpu = await captions(page);
  // This fails where there is no adapter.
  await page.getByLabel("Run on").selectOption("WebGPU");
  await generate(page, {}, /on WebGPU\./);
  await button(page, "Show more").click();
  await expect.poll(() => captions(page)).toEqual(onCpu);

  // The device goes as the second batch is encoded.
  const sabotage = `{
    const { createBuffer } = GPUDevice.prototype;
    let readbacks = 0;
    GPUDevice.prototype.createBuffer = function (descriptor) {
      if (descriptor.usage & GPUBufferUsage.MAP_READ && ++readbacks === 2) this.destroy();
      return createBuffer.call(this, descriptor);
    };
  }`;
  await Promise.all(page.workers().map((worker) => worker.evaluate(sabotage)));
  await generate(page, {}, /on WebGPU, then the CPU/);
  await expect(page.getByText("The CPU took over")).toBeVisible();
  await button(page, "Show more").click();
  await expect.poll(() => captions(page)).toEqual(onCpu);
});

test("WebGPU and the CPU give the same clouds for a seed", async ({ context }) => {
  const core = await openCorePage(await context.newPage());
  const worstPx = await core.evaluate(async ({ DiffusionGpu, DiffusionModel }) => {
    const model = DiffusionModel.bundled();
    const onGpu = (await DiffusionGpu.open()).load(model);
    const orders = [{ number: 1, traced: true }, { number: 2 }];
    const worst = [];
    for (const settings of [{}, { sampler: "ancestral" as const, steps: 30 }]) {
      const [cpu = [], gpu = []] = [model.sample(orders, settings), await onGpu.sample(orders, settings)].map((made) =>
        made.flatMap(({ frames }) => [...frames]),
      );
      worst.push(cpu.reduce((most, value, at) => Math.max(most, Math.abs(value - (gpu[at] ?? NaN))), 0));
    }
    return Math.max(...worst);
  });
  expect(worstPx).toBeLessThan(0.05);
});

test("WebGPU matches FairDiff's denoiser and both of its chains", async ({ context }) => {
  const read = (name: string) => readFileSync(data(`fairdiff-checkpoint/${name}`));
  const bytes = read("expected.safetensors");
  const dataStart = 8 + bytes.readUInt32LE(0);
  const header = JSON.parse(bytes.toString("utf8", 8, dataStart)) as Record<string, { data_offsets: number[] }>;
  /** Of the first of the two reference clouds. */
  const expected = (name: string, length = 67 * 3): number[] => {
    const [start = 0, end = 0] = header[name]?.data_offsets ?? [];
    const values = Array.from({ length: (end - start) / 4 }, (_, at) => bytes.readFloatLE(dataStart + start + 4 * at));
    return values.filter((_, at) => at % (2 * length) < length);
  };

  const core = await openCorePage(await context.newPage());
  const model = await openModel(core, [read("checkpoint.pt"), read("stats_Female.pt")]);
  const onGpu = await core.evaluateHandle(
    async ({ DiffusionGpu }, model) => (await DiffusionGpu.open()).load(model),
    model,
  );
  const chains = [["eps_at_T"], ["x_0_flexibility_0", "posterior"], ["x_0_flexibility_1", "ancestral"]] as const;
  for (const [name, sampler] of chains) {
    const input = { latent: expected("z", 32), points: expected("x_T"), noise: sampler ? expected("noise") : [] };
    const actual = await onGpu.evaluate(
      async (onGpu, { input, sampler }) => [...(await onGpu.runChain(input, sampler && { sampler }))],
      { input, sampler },
    );
    const worst = Math.max(...expected(name).map((value, at) => Math.abs(value - (actual[at] ?? NaN))));
    test.info().annotations.push({ type: name, description: String(worst) });
    expect(worst, name).toBeLessThan(1e-4);
  }
});

test("a FairDiff checkpoint opens with its stats file, and a truncated one is refused", async ({ page }) => {
  const [checkpoint, stats] = [data("fairdiff-checkpoint/checkpoint.pt"), data("fairdiff-checkpoint/stats_Female.pt")];
  mkdirSync(test.info().outputDir, { recursive: true });
  const truncated = test.info().outputPath("truncated.pt");
  writeFileSync(truncated, readFileSync(checkpoint).subarray(0, 1_000_000));
  await openPage(page, "generate");
  const zone = page.getByRole("group", { name: "Model files" });
  await drop(zone, [truncated, stats]);
  await expect(page.getByRole("alert")).toContainText("truncated.pt: it is cut short or damaged");
  await drop(zone, [checkpoint]);
  await expect(page.getByRole("alert")).toContainText("needs its stats_<group>.pt");
  await drop(zone, [stats]);
  await expect(page.getByRole("spinbutton", { name: "Steps", exact: true })).toHaveValue("100");
  await generate(page, { Count: "1" }, /from checkpoint.pt/);
});
