//! Work on every core where there are threads. Results never depend on how many.

/// Computes a few items at a time, so that few results are held at once, and consumes them in order.
pub fn map_in_order<Item: Sync, Output: Send>(
    items: &[Item],
    compute: impl Fn(&Item) -> Output + Sync,
    mut consume: impl FnMut(&Item, Output),
    on_progress: &mut dyn FnMut(usize, usize),
) {
    let mut done = 0;
    for batch in items.chunks(batch_size()) {
        for (item, output) in batch.iter().zip(map(batch, &compute)) {
            consume(item, output);
        }
        done += batch.len();
        on_progress(done, items.len());
    }
}

cfg_select! {
    feature = "threads" => {
        use rayon::prelude::*;

        fn batch_size() -> usize {
            8 * rayon::current_num_threads()
        }

        pub fn map<Item: Sync, Output: Send>(items: &[Item], compute: impl Fn(&Item) -> Output + Sync) -> Vec<Output> {
            items.par_iter().map(&compute).collect()
        }
    }
    _ => {
        fn batch_size() -> usize {
            1
        }

        pub fn map<Item, Output>(items: &[Item], compute: impl Fn(&Item) -> Output) -> Vec<Output> {
            items.iter().map(compute).collect()
        }
    }
}
