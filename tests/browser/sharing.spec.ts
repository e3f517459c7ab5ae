import { readFileSync } from "node:fs";
import { downloaded, expect, expectAccessible, openPage, test } from "./fixtures.ts";
import { seededRandom } from "./random.ts";
import {
  confirmSharing,
  detailButtons,
  exportButton,
  finished,
  save,
  section,
  shared,
  sharingDialog,
} from "./results.ts";
import { dropFiles, exampleCohort, score } from "./scoring.ts";

const headings = ["PatientName", "MRN", "accession_no", "path", "Surname", "file"];
const disguises = ["@^GIVEN", "@.nii.gz", "/data/@", "@123456", "@_1961-03-04"];

for (const seed of [11, 222, 3333]) {
  test(`no marker in a file, folder, id or identifying column reaches a shareable file, seed ${seed}`, async ({
    page,
  }) => {
    const random = seededRandom(seed);
    const pick = (from: string | string[]) => from[Math.floor(random() * from.length)] ?? "";
    const marker = `qx${Array.from({ length: 5 }, () => pick("abcdefghijklmnop")).join("")}`;
    const [heading, disguise, damaged] = [pick(headings), pick(disguises), Math.floor(24 * random())];
    const cohort = exampleCohort(24);
    const sets = ["truth", "baseline", "rebalanced"];
    const rows = Array.from({ length: 24 }, (_, index) => {
      for (const set of sets) {
        const mask = readFileSync(cohort(`${set}/eye_${String(index + 1).padStart(5, "0")}.png`));
        save(
          `${marker}/${set}_${marker}/${marker}${index}.png`,
          set === "baseline" && index === damaged ? "damaged" : mask,
        );
      }
      const patient = marker + "abcdefghijkl"[index >> 1];
      return [
        marker + index,
        index < 12 ? "F" : "M",
        patient,
        disguise.replace("@", marker + "ab"[(index >> 1) % 2]),
        patient,
      ];
    });
    save(`${marker}/${marker}_cases.csv`, [`id,sex,${heading},x,patient`, ...rows].join("\n"));
    await openPage(page);
    await score(page, [test.info().outputPath(marker)]);
    await finished(page);
    expect(String(await downloaded(exportButton(page, "Markdown")))).toContain(marker);

    await page.getByRole("checkbox", { name: "Search for weak spots" }).check();
    await page.getByRole("checkbox", { name: "withhold small groups" }).check();
    for (const button of ["Shareable report", "CSV", "JSON", "LaTeX", "Markdown", "Paper table", "Forest plot"]) {
      const saved = await shared(page, button);
      expect(saved).toContain("method 2");
      expect(saved.toLowerCase()).not.toContain(marker);
    }
    await section(page, "Sex").getByRole("combobox", { name: "Chart" }).selectOption("Per-case scores");
    const chart = await downloaded(page.getByRole("button", { name: "Save as SVG: Per-case scores" }).first());
    expect(String(chart)).not.toContain(marker);
  });
}

test("asks which column names the patient, and shows each name before the report is saved", async ({ page }) => {
  const table = (name: string, shift: number) => {
    const row = (index: number) => [
      `img${index}`,
      0.8 + shift + (index % 7) / 100,
      `MRN700${Math.floor(index / 10)}.nii.gz`,
      index < 60 ? "F" : "M",
    ];
    return save(name, ["id,dice,volume,sex", ...Array.from({ length: 120 }, (_, index) => row(index))].join("\n"));
  };
  await openPage(page);
  await dropFiles(page, [table("ward7_first.csv", 0), table("ward7_second.csv", 0.02)]);
  await finished(page);
  await expect(detailButtons(page)).toHaveText(["sex", "All cases"]);

  await exportButton(page, "Shareable report").click();
  const dialog = sharingDialog(page);
  await expect(dialog).toContainText('several cases share each value of "volume"');
  await expect(dialog.getByRole("button", { name: "Save" })).toBeDisabled();
  await dialog.getByLabel("Which cases come from one patient").selectOption("Column “volume”");
  await expect(dialog.getByLabel("Names in the file")).toContainText("F, M");
  await expect(dialog.getByLabel("Name in the report for ward7_first")).toHaveAttribute("placeholder", "method 1");
  await expectAccessible(page);
  const numbered = await confirmSharing(page);
  expect(numbered).toContain("12 patients");
  expect(numbered).not.toMatch(/ward7|MRN|img\d|volume/);

  await exportButton(page, "Shareable report").click();
  await dialog.getByRole("button", { name: "Keep “ward7_second”" }).click();
  await dialog.getByLabel("Name in the report for ward7_first").fill("U-Net");
  const named = await confirmSharing(page);
  expect([/U-Net/, /ward7_second/, /ward7_first/].map((name) => name.test(named))).toEqual([true, true, false]);
});
