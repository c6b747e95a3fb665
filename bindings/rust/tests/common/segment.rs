//! A key for OpenVM's constraint phase with every kind of part and node, and traces that satisfy it.

use cubesum::openvm::{Air, Interaction, Key, Node::*, Params, Trace};
use cubesum::*;

pub const PARAMS: Params = Params { l_skip: 4, max_constraint_degree: 3, logup_pow_bits: 4 };
pub const TABLE_HEIGHT: u64 = 4; // below 2^l_skip
const TABLE: usize = 0;
const USER: usize = 2;
const BUS: u16 = 7;

/// Receives (n, n^2). The preprocessed part has n, a cached main has n^2, and the common main counts the uses.
pub fn table() -> Air {
    let main = |part| Main { part, column: 0, offset: 0 };
    Air {
        preprocessed_width: 1,
        cached_widths: vec![1],
        common_width: 1,
        nodes: vec![Preprocessed { column: 0, offset: 0 }, main(0), main(1), Mul(0, 0), Sub(3, 1), Neg(2)],
        constraints: vec![4],
        interactions: vec![Interaction { message: vec![0, 1], count: 5, bus_index: BUS }],
        ..Air::default()
    }
}

/// Sends the (n, n^2) of two cached mains. The common main counts the rows, and ends at the public value.
pub fn user() -> Air {
    let main = |part, column, offset| Main { part, column, offset };
    let mut nodes = vec![main(0, 0, 0), main(1, 1, 0), main(2, 0, 0), main(2, 0, 1), Constant(1), Public(0)];
    nodes.extend([IsFirstRow, Mul(6, 2)]);
    nodes.extend([IsTransition, Add(2, 4), Sub(3, 9), Mul(8, 10)]);
    nodes.extend([IsLastRow, Sub(2, 5), Mul(12, 13)]);
    Air {
        cached_widths: vec![1, 2],
        common_width: 1,
        public_count: 1,
        need_rot: true,
        nodes,
        constraints: vec![7, 11, 14],
        interactions: vec![Interaction { message: vec![0, 1], count: 4, bus_index: BUS }],
        ..Air::default()
    }
}

/// AIR 1 is absent from the proofs.
pub fn key() -> Key {
    Key::new(PARAMS, &[table(), user(), user()]).unwrap()
}

/// In the middle of absorbing.
pub fn start() -> SpongeState {
    let mut sponge = Sponge::<BabyBear>::legacy();
    sponge.observe_base(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]).unwrap();
    sponge.state()
}

/// One part of a trace, column after column.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub words: Vec<u32>,
    pub width: usize,
}

impl Part {
    fn new(rows: Rows, columns: &[&dyn Fn(u64) -> u64]) -> Self {
        let words = columns.iter().flat_map(|cell| rows.indices().map(|row| cell(row) as u32)).collect();
        Self { words, width: columns.len() }
    }

    pub fn columns(&self) -> Columns<'_, BabyBear> {
        Columns::column_major(&self.words, self.width)
    }
}

/// One rank's rows of the two AIRs that are present.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    height: u64,
    pub table: [Part; 3],
    pub user: [Part; 3],
}

impl Segment {
    /// `height` is the user's, and at least the table's.
    pub fn new(context: &Context, height: u64) -> Self {
        let rows = |height| context.rows(Order::Low, height).unwrap();
        let (n, uses) = (|row: u64| row % TABLE_HEIGHT, height / TABLE_HEIGHT);
        let square = |row| n(row).pow(2);
        let (of_table, of_user) = (rows(TABLE_HEIGHT), rows(height));
        Self {
            height,
            table: [
                Part::new(of_table, &[&n]),
                Part::new(of_table, &[&square]),
                Part::new(of_table, &[&|_| uses]),
            ],
            user: [
                Part::new(of_user, &[&n]),
                Part::new(of_user, &[&|_| 99, &square]),
                Part::new(of_user, &[&|row| row]),
            ],
        }
    }

    pub fn in_montgomery_form(mut self) -> Self {
        for word in self.table.iter_mut().chain(&mut self.user).flat_map(|part| &mut part.words) {
            *word = ((u64::from(*word) << 32) % BabyBear::MODULUS) as u32;
        }
        self
    }

    pub fn traces<'a>(&'a self, columns: impl Fn(&'a Part) -> Columns<'a, BabyBear>) -> [Trace<'a>; 2] {
        let fill = |trace, parts: &'a [Part]| parts.iter().map(&columns).fold(trace, Trace::columns);
        let user = Trace::new(USER, self.height).publics([self.height as u32 - 1]);
        [fill(Trace::new(TABLE, TABLE_HEIGHT), &self.table), fill(user, &self.user)]
    }

    pub fn prove(&self, context: &Context) -> Result<openvm::Proof> {
        key().prove(context, &self.traces(Part::columns), &start())
    }
}
