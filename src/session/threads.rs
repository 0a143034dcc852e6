//! The threads that the pipeline runs on.
//!
//! Formulas are compiled and evaluated by recursion, so all work needs a stack of [`STACK`] bytes, which a caller's
//! thread may not have. Parallel loops run on the rayon pool of the thread that starts them. Work that starts on a pool
//! of ours therefore has large stacks throughout, and never touches the global pool of the program that calls it.
//!
//! A command makes one pool for the whole process. The library borrows one for each call from a [`PoolCache`].

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::budget::{Budget, GRACE, Stop};

/// The bytes of stack that suffice for a formula that is nested as deeply as the parser allows.
const STACK: usize = 64 << 20;
/// How many idle pools a cache keeps, so that one burst of simultaneous calls does not hold its threads for ever.
const MAX_IDLE_POOLS: usize = 64;
/// How often a thread that waits for abandonable work looks whether that has been cancelled.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The pools for building and checking, which run parallel loops.
static PARALLEL: PoolCache = PoolCache::new(0);
/// The pools for reading and compiling, which run on one thread.
static SERIAL: PoolCache = PoolCache::new(1);

/// A pool with large stacks. As in rayon, 0 `threads` means one for each core.
fn new_pool(threads: usize) -> Result<ThreadPool, Stop> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK);
    builder.build().map_err(|why| Stop::Limit(format!("cannot start threads: {why}")))
}

/// Runs `work` on a pool of its own, with so many `threads`; 0 means one for each core.
pub fn run_on_new_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<T, Stop> {
    Ok(new_pool(threads)?.install(work))
}

/// Runs `work` on a cached pool, and waits for it to end. It fails only if no thread can be started.
pub fn run_in_parallel<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Stop> {
    let outcome = PARALLEL.start(work)?.recv().expect("the work sends its result or its panic");
    Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Runs `work` on a cached thread, and waits for it until [`GRACE`] after `budget` has ended. The work is then
/// abandoned: it runs on, and its result is dropped.
///
/// This is how reading, parsing and compiling are stopped. They poll no budget, and have no partial result to keep.
pub fn run_or_abandon<T: Send + 'static>(
    budget: &Budget,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stop> {
    wait_or_abandon(&SERIAL.start(work)?, budget)
}

/// As [`run_or_abandon`], on a pool with a thread for each core.
pub fn run_in_parallel_or_abandon<T: Send + 'static>(
    budget: &Budget,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stop> {
    wait_or_abandon(&PARALLEL.start(work)?, budget)
}

fn wait_or_abandon<T>(receiver: &Receiver<std::thread::Result<T>>, budget: &Budget) -> Result<T, Stop> {
    let outcome = loop {
        if let Err(stop) = budget.check() {
            break receiver.recv_timeout(GRACE).map_err(|_| stop)?;
        } else if let Ok(outcome) = receiver.recv_timeout(POLL_INTERVAL) {
            break outcome;
        }
    };
    Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Pools that are kept between calls, and lent to one call at a time.
///
/// Calls do not share a pool, because a rayon thread that waits for part of a loop takes up other jobs meanwhile. It
/// could take up a whole other call, and the first would then miss its timeout.
struct PoolCache {
    /// The number of threads of the first pool; 0 means one for each core.
    threads: usize,
    pools: Mutex<CachedPools>,
}

struct CachedPools {
    /// The process that the threads belong to. The child of a `fork` inherits the pools, but none of their threads.
    process: u32,
    /// Sorted by their number of threads, so that the largest is lent first.
    idle: Vec<Arc<ThreadPool>>,
    lent: usize,
    /// The number of threads of the first pool, once there has been one.
    most_threads: Option<usize>,
}

impl PoolCache {
    const fn new(threads: usize) -> Self {
        let pools = CachedPools { process: 0, idle: Vec::new(), lent: 0, most_threads: None };
        PoolCache { threads, pools: Mutex::new(pools) }
    }

    fn lock(&self) -> MutexGuard<'_, CachedPools> {
        self.pools.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An idle pool, or else a new one. The pool for the `n`th simultaneous call gets an `n`th of the cores, so that
    /// many calls at once start little more than one thread each.
    fn lend(&self) -> Result<Arc<ThreadPool>, Stop> {
        let mut pools = self.lock();
        if pools.process != std::process::id() {
            // Dropping a pool would signal threads that do not exist in this process.
            std::mem::forget(std::mem::take(&mut pools.idle));
            (pools.process, pools.lent) = (std::process::id(), 0);
        }
        let pool = match pools.idle.pop() {
            Some(pool) => pool,
            None => Arc::new(new_pool(pools.most_threads.map_or(self.threads, |most| most.div_ceil(pools.lent + 1)))?),
        };
        pools.most_threads.get_or_insert(pool.current_num_threads());
        pools.lent += 1;
        Ok(pool)
    }

    fn take_back(&self, pool: Arc<ThreadPool>) {
        let mut pools = self.lock();
        pools.lent -= 1;
        pools.idle.push(pool);
        pools.idle.sort_by_key(|pool| pool.current_num_threads());
        if pools.idle.len() > MAX_IDLE_POOLS {
            pools.idle.remove(0);
        }
    }

    /// Starts `work` on a pool that nothing else uses. The receiver gets its result or its panic.
    ///
    /// The caller waits on a channel, and not in [`ThreadPool::install`]. If the caller is a thread of another rayon
    /// pool, `install` would make it run that pool's jobs meanwhile, on top of its own stack and under its own locks.
    fn start<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Receiver<std::thread::Result<T>>, Stop> {
        let (pool, (sender, receiver)) = (self.lend()?, channel());
        Arc::clone(&pool).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(work));
            // The pool is back before the caller wakes, so that the caller's next call finds it.
            self.take_back(pool);
            // Nobody receives the result of abandoned work.
            drop(sender.send(outcome));
        });
        Ok(receiver)
    }
}

#[cfg(test)]
mod tests {
    use std::thread::{ThreadId, current};

    use super::*;
    use crate::budget::{Cancellation, MEGABYTES};

    fn thread_of(cache: &'static PoolCache) -> ThreadId {
        cache.start(|| current().id()).unwrap().recv().unwrap().unwrap()
    }

    #[test]
    fn a_thread_is_used_again_even_after_a_panic() {
        static CACHE: PoolCache = PoolCache::new(1);
        let first = thread_of(&CACHE);
        assert!(CACHE.start::<()>(|| resume_unwind(Box::new(()))).unwrap().recv().unwrap().is_err());
        assert!((0..100).all(|_| thread_of(&CACHE) == first));
    }

    #[test]
    fn simultaneous_calls_get_ever_smaller_pools_and_the_largest_is_lent_first() {
        let cache = PoolCache::new(4);
        let pools: Vec<_> = (0..MAX_IDLE_POOLS + 2).map(|_| cache.lend().unwrap()).collect();
        assert_eq!(Vec::from_iter(pools[..5].iter().map(|pool| pool.current_num_threads())), [4, 2, 2, 1, 1]);
        pools.into_iter().for_each(|pool| cache.take_back(pool));
        assert_eq!(cache.lock().idle.len(), MAX_IDLE_POOLS);
        assert_eq!(cache.lend().unwrap().current_num_threads(), 4);
    }

    #[test]
    fn the_pools_of_another_process_are_not_used() {
        static CACHE: PoolCache = PoolCache::new(1);
        let first = thread_of(&CACHE);
        CACHE.lock().process += 1;
        assert_ne!(thread_of(&CACHE), first);
    }

    #[test]
    fn work_that_polls_no_budget_is_abandoned_when_it_is_cancelled() {
        let (cancellation, (_release, held)) = (Cancellation::default(), channel::<()>());
        let budget = Budget::new(cancellation.clone(), MEGABYTES, None);
        let work = move || {
            cancellation.cancel();
            held.recv()
        };
        assert_eq!(run_or_abandon(&budget, work), Err(Stop::Cancelled));
    }
}
