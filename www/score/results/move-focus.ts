const arrowSteps: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** A table is one tab stop, and the arrow keys move between its buttons. */
export function moveFocus(event: KeyboardEvent): void {
  const [step, from] = [arrowSteps[event.key], (event.target as HTMLElement).closest("td")];
  const table = from?.closest("table");
  if (!step || !from || !table) return;
  event.preventDefault();
  const grid = Array.from(table.querySelectorAll("tbody tr"), (row) => [...row.querySelectorAll("td")]);
  let row = grid.findIndex((cells) => cells.includes(from));
  let column = grid[row]?.indexOf(from) ?? 0;
  for (let cell; (cell = grid[(row += step[0])]?.[(column += step[1])]);) {
    const button = cell.querySelector("button");
    if (button) return button.focus();
  }
}
