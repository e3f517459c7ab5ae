//! Bytes to masks, images, arrays and tables. Knows nothing of scoring.
