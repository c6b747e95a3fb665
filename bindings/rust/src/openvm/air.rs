//! What a key says of one AIR.

use crate::ffi;

/// A node of an AIR's expressions. An `offset` is 0, or 1 for the next row, which after the last is row 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Node {
    /// A canonical number.
    Constant(u32),
    /// One of the AIR's public values.
    Public(usize),
    /// A cell of the preprocessed part.
    Preprocessed {
        /// Within that part.
        column: usize,
        /// From this row.
        offset: usize,
    },
    /// A cell of a main part.
    Main {
        /// The cached mains come first, and the common main last.
        part: usize,
        /// Within that part.
        column: usize,
        /// From this row.
        offset: usize,
    },
    /// 1 on row 0, and else 0.
    IsFirstRow,
    /// 1 on the last row, and else 0.
    IsLastRow,
    /// 0 on the last row, and else 1.
    IsTransition,
    /// The sum of two earlier nodes.
    Add(usize, usize),
    /// Their difference.
    Sub(usize, usize),
    /// Their product.
    Mul(usize, usize),
    /// The negative of an earlier node.
    Neg(usize),
}

/// A message that every row puts on a bus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interaction {
    /// Nodes, at least one.
    pub message: Vec<usize>,
    /// The node that says how often it is sent. A receiver's count is negative.
    pub count: usize,
    /// Which bus.
    pub bus_index: u16,
}

/// One entry of the `per_air` of OpenVM's key. It needs a main column, and a constraint or an interaction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Air {
    /// 0 without that part.
    pub preprocessed_width: usize,
    /// One for each cached main.
    pub cached_widths: Vec<usize>,
    /// That of the common main.
    pub common_width: usize,
    /// How many public values its trace has.
    pub public_count: usize,
    /// Whether nodes may read the next row. Then the next row of every column is opened.
    pub need_rot: bool,
    /// Each refers to earlier ones only.
    pub nodes: Vec<Node>,
    /// The nodes that vanish on every row.
    pub constraints: Vec<usize>,
    /// In the order of OpenVM's key.
    pub interactions: Vec<Interaction>,
}

/// The library refuses what is too large.
pub(super) fn narrow(number: usize) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

fn narrow_all(nodes: &[usize]) -> Vec<u32> {
    nodes.iter().copied().map(narrow).collect()
}

impl Node {
    fn to_raw(self) -> ffi::cubesum_openvm_node {
        let (op, a, b, offset) = match self {
            Self::Constant(number) => (ffi::CUBESUM_OPENVM_CONSTANT, number as usize, 0, 0),
            Self::Public(index) => (ffi::CUBESUM_OPENVM_PUBLIC, index, 0, 0),
            Self::Preprocessed { column, offset } => (ffi::CUBESUM_OPENVM_PREPROCESSED, column, 0, offset),
            Self::Main { part, column, offset } => (ffi::CUBESUM_OPENVM_MAIN, column, part, offset),
            Self::IsFirstRow => (ffi::CUBESUM_OPENVM_IS_FIRST_ROW, 0, 0, 0),
            Self::IsLastRow => (ffi::CUBESUM_OPENVM_IS_LAST_ROW, 0, 0, 0),
            Self::IsTransition => (ffi::CUBESUM_OPENVM_IS_TRANSITION, 0, 0, 0),
            Self::Add(a, b) => (ffi::CUBESUM_OPENVM_ADD, a, b, 0),
            Self::Sub(a, b) => (ffi::CUBESUM_OPENVM_SUB, a, b, 0),
            Self::Mul(a, b) => (ffi::CUBESUM_OPENVM_MUL, a, b, 0),
            Self::Neg(a) => (ffi::CUBESUM_OPENVM_NEG, a, 0, 0),
        };
        ffi::cubesum_openvm_node { op, a: narrow(a), b: narrow(b), offset: narrow(offset) }
    }
}

impl Interaction {
    /// Also gives the array that the result points to.
    fn to_raw(&self) -> (ffi::cubesum_openvm_interaction, Vec<u32>) {
        let message = narrow_all(&self.message);
        let raw = ffi::sized!(cubesum_openvm_interaction {
            message: message.as_ptr(),
            message_length: message.len(),
            count: narrow(self.count),
            bus_index: self.bus_index,
        });
        (raw, message)
    }
}

/// What an AIR for C points to, beside the widths of the [`Air`] itself.
pub(super) struct Arrays {
    nodes: Vec<ffi::cubesum_openvm_node>,
    constraints: Vec<u32>,
    interactions: Vec<ffi::cubesum_openvm_interaction>,
    _messages: Vec<Vec<u32>>,
}

impl Air {
    pub(super) fn to_raw(&self) -> (ffi::cubesum_openvm_air, Arrays) {
        let nodes = self.nodes.iter().copied().map(Node::to_raw).collect();
        let (interactions, _messages) = self.interactions.iter().map(Interaction::to_raw).unzip();
        let arrays = Arrays { nodes, constraints: narrow_all(&self.constraints), interactions, _messages };
        let raw = ffi::sized!(cubesum_openvm_air {
            preprocessed_width: self.preprocessed_width,
            cached_widths: self.cached_widths.as_ptr(),
            cached_count: self.cached_widths.len(),
            common_width: self.common_width,
            public_count: self.public_count,
            need_rot: self.need_rot,
            nodes: arrays.nodes.as_ptr(),
            node_count: arrays.nodes.len(),
            constraints: arrays.constraints.as_ptr(),
            constraint_count: arrays.constraints.len(),
            interactions: arrays.interactions.as_ptr(),
            interaction_count: arrays.interactions.len(),
        });
        (raw, arrays)
    }
}

/// How an AIR's columns are opened.
#[derive(Debug)]
pub(super) struct Parts {
    /// In a proof's order, where the common main is first.
    widths: Vec<usize>,
    pub need_rot: bool,
}

impl Parts {
    pub fn of(air: &Air) -> Self {
        let mut widths = vec![air.common_width];
        widths.extend((air.preprocessed_width > 0).then_some(air.preprocessed_width));
        widths.extend(&air.cached_widths);
        Self { widths, need_rot: air.need_rot }
    }

    pub fn opening_counts(&self) -> impl Iterator<Item = usize> + '_ {
        self.widths.iter().map(|width| width << usize::from(self.need_rot))
    }
}
