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
        use std::cell::Cell;
        use std::sync::atomic::{AtomicUsize, Ordering};

        use rayon::prelude::*;

        /// Takes the items done and the items in all.
        type OnItem = Box<dyn Fn(usize, usize) + Sync>;

        thread_local! {
            static ON_ITEM: Cell<Option<OnItem>> = const { Cell::new(None) };
        }

        /// Lets a host follow work that is one [`map`], such as an analysis. `on_item` may unwind to stop it.
        pub fn watched<T>(on_item: OnItem, work: impl FnOnce() -> T) -> T {
            ON_ITEM.set(Some(on_item));
            let result = work();
            ON_ITEM.set(None);
            result
        }

        fn batch_size() -> usize {
            8 * rayon::current_num_threads()
        }

        pub fn map<Item: Sync, Output: Send>(items: &[Item], compute: impl Fn(&Item) -> Output + Sync) -> Vec<Output> {
            let Some(on_item) = ON_ITEM.take() else { return items.par_iter().map(&compute).collect() };
            let done = AtomicUsize::new(0);
            let tell = |_: &Output| on_item(done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            items.par_iter().panic_fuse().map(&compute).inspect(tell).collect()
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
