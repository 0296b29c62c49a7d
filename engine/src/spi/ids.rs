use std::{
    hash::{BuildHasher, RandomState},
    sync::{
        LazyLock,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::{SystemTime, UNIX_EPOCH},
};

use crate::{Error, Result, model::Id};

/// Supplies the ids of new rows. They must rise, because the greatest id means the newest row.
pub trait IdGenerator: Send + Sync {
    /// An id that has not been used.
    fn next_id(&self) -> Id;
}

const EPOCH_MILLIS: i64 = 1_288_834_974_657;
const WORKER_BITS: u32 = 10;
const SEQUENCE_BITS: u32 = 12;
const WORKERS: u16 = 1 << WORKER_BITS;
const SEQUENCES: i64 = 1 << SEQUENCE_BITS;

/// Each worker's last millisecond and sequence. Generators of one worker share it, so never collide.
static LAST_TICKS: [AtomicI64; WORKERS as usize] = [const { AtomicI64::new(0) }; WORKERS as usize];

/// The default generator: 41 bits of milliseconds, 10 of worker and 12 of sequence, as in the other stacks.
///
/// Ids rise strictly. If the clock steps back or a millisecond's sequence runs out, they run ahead of
/// the clock until it catches up. The default worker is drawn at random once per process, which makes a
/// clash between processes unlikely; [`for_worker`](Self::for_worker) rules it out.
#[derive(Debug, Clone, Copy)]
pub struct Snowflake {
    worker: u16,
    /// Where each millisecond's sequence starts. It parts two processes that drew the same worker.
    first_sequence: u16,
}

impl Snowflake {
    /// The generator of a worker from 0 to 1023. Give each process that shares a database its own.
    pub fn for_worker(worker: u16) -> Result<Self> {
        if worker >= WORKERS {
            return Err(Error::invalid(format!(
                "snowflake worker {worker} is not below {WORKERS}"
            )));
        }
        Ok(Self { worker, first_sequence: 0 })
    }

    fn next_at(self, unix_millis: i64) -> Id {
        let earliest = (unix_millis - EPOCH_MILLIS) * SEQUENCES + i64::from(self.first_sequence);
        let after = |last: i64| earliest.max(last + 1);
        let tick = after(LAST_TICKS[usize::from(self.worker)].update(Relaxed, Relaxed, after));
        let (millis, sequence) = (tick / SEQUENCES, tick % SEQUENCES);
        Id((millis << WORKER_BITS | i64::from(self.worker)) << SEQUENCE_BITS | sequence)
    }
}

impl Default for Snowflake {
    fn default() -> Self {
        static OF_PROCESS: LazyLock<Snowflake> = LazyLock::new(|| {
            let random = RandomState::new().hash_one(std::process::id());
            Snowflake {
                worker: random as u16 % WORKERS,
                first_sequence: (random >> (u64::BITS - SEQUENCE_BITS + 1)) as u16,
            }
        });
        *OF_PROCESS
    }
}

impl IdGenerator for Snowflake {
    fn next_id(&self) -> Id {
        let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.next_at(elapsed.as_millis() as i64)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// A worker that no other test's generator shares.
    fn lone(offset: u16) -> Snowflake {
        Snowflake::for_worker((Snowflake::default().worker + offset) % WORKERS).unwrap()
    }

    #[test]
    fn id_holds_time_worker_and_sequence() {
        let ids = lone(1);
        let first = (5 << 22) + (i64::from(ids.worker) << 12);
        assert_eq!([0; 2].map(|_| ids.next_at(1_288_834_974_662)), [Id(first), Id(first + 1)]);
    }

    #[test]
    fn ids_rise_through_overflow_and_a_clock_step_back() {
        let generator = lone(2);
        let times = [EPOCH_MILLIS + 900; 10_000].into_iter().chain([EPOCH_MILLIS + 1, 0]);
        let ids: Vec<_> = times.map(|millis| generator.next_at(millis)).collect();
        assert!(ids.is_sorted_by(|earlier, later| earlier < later));
        assert!(ids.iter().all(|id| (id.0 >> 12) % 1024 == i64::from(generator.worker)));
    }

    #[test]
    fn default_generators_rise_together_and_never_collide() {
        let draw = || Vec::from_iter((0..20_000).map(|_| Snowflake::default().next_id()));
        let drawn = [0; 4].map(|_| std::thread::spawn(draw)).map(|thread| thread.join().unwrap());
        assert!(drawn.iter().all(|ids| ids.is_sorted()));
        assert_eq!(drawn.iter().flatten().collect::<HashSet<_>>().len(), 80_000);
    }

    #[test]
    fn worker_past_ten_bits_is_refused() {
        assert!(Snowflake::for_worker(1023).is_ok());
        assert!(Snowflake::for_worker(1024).is_err());
    }
}
