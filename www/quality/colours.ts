import { seriesColours } from "../components/palette";

export const sideColours = { real: seriesColours[0], generated: seriesColours[1] };
