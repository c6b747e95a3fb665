mod common;

use common::*;
use cubesum::*;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

const HEIGHT: u64 = 3000;

/// Ranks as threads.
struct Member {
    rank: usize,
    team: Arc<(Barrier, Vec<Mutex<Vec<u64>>>)>,
}

// SAFETY: every member adds up the words of all, and the tests make the same calls on each.
unsafe impl Ranks for Member {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.team.1.len()
    }

    fn sum(&mut self, words: &mut [u64]) -> Result<()> {
        let (barrier, posted) = &*self.team;
        *posted[self.rank].lock().unwrap() = words.to_vec();
        barrier.wait();
        for (index, word) in words.iter_mut().enumerate() {
            *word = posted.iter().map(|theirs| theirs.lock().unwrap()[index]).fold(0, u64::wrapping_add);
        }
        barrier.wait();
        Ok(())
    }
}

fn on_ranks<T: Send>(count: usize, work: impl Fn(&Context) -> T + Sync) -> Vec<T> {
    let team = Arc::new((Barrier::new(count), (0..count).map(|_| Mutex::default()).collect()));
    let run = |rank| {
        let member = Member { rank, team: Arc::clone(&team) };
        work(&Context::builder().backend(Backend::Cpu).threads(1).ranks(member).build().unwrap())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|rank| scope.spawn(move || run(rank))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Of rows (n, n^2), of which this rank passes all but the last `missing` words.
fn prove_squares(context: &Context, order: Order, missing: usize) -> Result<Vec<u8>> {
    let mut statement = Statement::<KoalaBear>::builder(order);
    let table = statement.add_table(TableSpec::new("squares", HEIGHT))?;
    let (n, square) = (table.column("n"), table.column("square"));
    table.add_zero(n * n - square)?;
    table.add_zero(table.is_transition() * (n.next() - n - 1))?;
    let own: Vec<u32> =
        context.rows(order, HEIGHT)?.indices().flat_map(|n| [n as u32, (n * n) as u32]).collect();
    let data = Data::new().columns(Columns::row_major(&own[..own.len() - missing], 2));
    Ok(statement.build()?.prove(context, &data)?.bytes().to_vec())
}

#[test]
fn three_ranks_give_the_proof_of_one() {
    for order in [Order::Low, Order::High] {
        let alone = prove_squares(&cpu(), order, 0).unwrap();
        assert_eq!(on_ranks(3, |context| prove_squares(context, order, 0).unwrap()), vec![alone; 3]);
    }
}

#[test]
fn one_ranks_short_target_is_an_error_on_all() {
    let outcomes = on_ranks(2, |context| {
        let tables = [1, 2].map(|seed| Table::<BabyBear>::new(HEIGHT).columns(Columns::random(seed, 1)));
        let mut session =
            tables.into_iter().fold(Session::builder(), SessionBuilder::table).build(context).unwrap();
        let mut words = vec![0; 4 * session.folded_rows(1).unwrap().count as usize];
        let error = session.read_folded(1, Target::host(&mut words[context.info().rank..])).unwrap_err();
        (error.message().contains("the target has"), session.read_folded(1, Target::host(&mut words)))
    });
    assert_eq!(outcomes, [(true, Ok(())), (true, Ok(()))]);
}

#[test]
fn one_ranks_bad_input_is_an_error_on_all() {
    // The crate refuses half a row, and the library a missing one.
    for missing in [1, 2] {
        let outcomes = on_ranks(2, |context| {
            let error = prove_squares(context, Order::Low, missing * context.info().rank).unwrap_err();
            (error.kind(), error.is_shared(), prove_squares(context, Order::Low, 0).is_ok())
        });
        assert_eq!(outcomes, [(ErrorKind::Invalid, true, true); 2]);
    }
}
