//! Ranks as threads.

use cubesum::*;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

struct Member {
    rank: usize,
    team: Arc<Team>,
}

pub struct Team {
    barrier: Barrier,
    words: Vec<Mutex<Vec<u64>>>,
    /// By sender and receiver; none if the ranks have only sums.
    pub parcels: Option<Mutex<Vec<Vec<Vec<u8>>>>>,
}

// SAFETY: every member adds up the words of all and takes the bytes that are meant for it,
// and the tests make the same calls on each.
unsafe impl Ranks for Member {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.team.words.len()
    }

    fn sum(&mut self, words: &mut [u64]) -> Result<()> {
        let Team { barrier, words: posted, .. } = &*self.team;
        *posted[self.rank].lock().unwrap() = words.to_vec();
        barrier.wait();
        for (index, word) in words.iter_mut().enumerate() {
            *word = posted.iter().map(|theirs| theirs.lock().unwrap()[index]).fold(0, u64::wrapping_add);
        }
        barrier.wait();
        Ok(())
    }

    fn has_exchange(&self) -> bool {
        self.team.parcels.is_some()
    }

    fn exchange(&mut self, parcels: &mut [Parcel<'_>]) -> Result<()> {
        let posted = self.team.parcels.as_ref().unwrap();
        posted.lock().unwrap()[self.rank] = parcels.iter().map(|parcel| parcel.sent.to_vec()).collect();
        self.team.barrier.wait();
        for (parcel, theirs) in parcels.iter_mut().zip(posted.lock().unwrap().iter()) {
            parcel.received.copy_from_slice(&theirs[self.rank]);
        }
        self.team.barrier.wait();
        Ok(())
    }
}

pub fn team(count: usize, has_exchange: bool) -> Arc<Team> {
    let words = (0..count).map(|_| Mutex::default()).collect();
    let parcels = has_exchange.then(|| Mutex::new(vec![Vec::new(); count]));
    Arc::new(Team { barrier: Barrier::new(count), words, parcels })
}

pub fn on_ranks<T: Send>(count: usize, work: impl Fn(&Context) -> T + Sync) -> Vec<T> {
    on_team(&team(count, false), 0, work)
}

pub fn on_team<T: Send>(team: &Arc<Team>, slabs: u32, work: impl Fn(&Context) -> T + Sync) -> Vec<T> {
    let run = |rank| {
        let member = Member { rank, team: Arc::clone(team) };
        work(&Context::builder().backend(Backend::Cpu).threads(1).slabs(slabs).ranks(member).build().unwrap())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..team.words.len()).map(|rank| scope.spawn(move || run(rank))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
