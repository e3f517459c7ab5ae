import { expectAccessible, openPage, test } from "./fixtures.ts";

test("the first page is accessible", async ({ page }) => {
  await openPage(page);
  await expectAccessible(page);
});
