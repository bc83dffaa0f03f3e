//! What is asked: a table, the gates allowed, the cost and the limits.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{BITS, GateSet, Sbox, Verified};

/// The largest arrival time, deadline or depth limit that a problem may state.
pub const MAX_TIME: u32 = 1000;

/// What to minimise. Ties go to fewer gates, then to less depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cost {
    /// The number of gates, NOT included.
    Gates,
    /// The time at which the last output is ready.
    Depth,
}

impl FromStr for Cost {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "gates" => Ok(Self::Gates),
            "depth" => Ok(Self::Depth),
            _ => Err(format!(
                "the cost {name:?} is not supported; choose gates or depth"
            )),
        }
    }
}

/// A question for the engines. Make one with [`Problem::new`], then set its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Problem {
    /// The table to compute.
    pub sbox: Sbox,
    /// The gate types allowed.
    pub gates: GateSet,
    /// What to minimise.
    pub cost: Cost,
    /// When every output is due.
    pub max_depth: Option<u32>,
    /// When each input is ready.
    pub arrival: [u32; BITS],
    /// When each output is due.
    pub deadline: Option<[u32; BITS]>,
    /// Whether each input and output may be taken complemented instead, at no cost.
    pub free_not: bool,
}

impl Problem {
    /// The fewest AND, OR, XOR and NOT gates, with no limits.
    pub fn new(sbox: Sbox) -> Self {
        Self {
            sbox,
            gates: GateSet::CLASSIC,
            cost: Cost::Gates,
            max_depth: None,
            arrival: [0; BITS],
            deadline: None,
            free_not: false,
        }
    }

    /// When each output is due under both limits, or `None` if there is no limit.
    pub fn due(&self) -> Option<[u32; BITS]> {
        match (self.deadline, self.max_depth) {
            (Some(deadline), Some(depth)) => Some(deadline.map(|due| due.min(depth))),
            (deadline, depth) => deadline.or(depth.map(|depth| [depth; BITS])),
        }
    }

    /// Orders circuits: the lower rank is the better one. The first figure is the cost.
    pub fn rank(&self, circuit: &Verified) -> (u32, u32) {
        match self.cost {
            Cost::Gates => (circuit.gate_count(), circuit.depth()),
            Cost::Depth => (circuit.depth(), circuit.gate_count()),
        }
    }

    /// Whether every circuit for `other` is one for this problem, and so a bound on the gates of
    /// this problem holds for `other` too.
    pub fn relaxes(&self, other: &Self) -> bool {
        let timing = match (self.due(), other.due()) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(ours), Some(theirs)) => {
                (0..BITS).all(|i| self.arrival[i] <= other.arrival[i] && ours[i] >= theirs[i])
            }
        };
        self.sbox == other.sbox
            && self.gates.includes(other.gates)
            && (self.free_not || !other.free_not)
            && timing
    }

    /// The command-line options that state this problem, each after a space.
    pub fn options(&self) -> String {
        let list = |times: [u32; BITS]| times.map(|time| time.to_string()).join(",");
        let options = [
            (self.gates != GateSet::CLASSIC).then(|| format!(" --gates {}", self.gates)),
            (self.cost == Cost::Depth).then(|| " --cost depth".to_owned()),
            self.max_depth.map(|depth| format!(" --max-depth {depth}")),
            (self.arrival != [0; BITS]).then(|| format!(" --arrival {}", list(self.arrival))),
            self.deadline
                .map(|due| format!(" --deadline {}", list(due))),
            self.free_not.then(|| " --free-not".to_owned()),
        ];
        options.into_iter().flatten().collect()
    }
}
