//! What passes did in earlier releases. A trace records the edition of each pass, so that it replays as it was made.
//!
//! | Edition | Brought |
//! |---|---|
//! | 2 | Loop passes run `fix-irreducible` first, `licm` keeps locations in registers, and unroll-and-jam has tests and stages |

use crate::{Pass, loops};

impl Pass {
    /// The last edition in which the pass changed.
    pub fn edition(&self) -> u32 {
        if self.prerequisites.first() == Some(&"fix-irreducible") { 2 } else { 1 }
    }

    /// The pass as it was in an edition. `None` if that is still to come.
    pub fn in_edition(self, edition: u32) -> Option<Pass> {
        match (edition, self.name) {
            _ if edition == self.edition() => Some(self),
            (1, "licm") => Some(Pass { run: loops::licm::only_hoist, ..self.after(&["mem2reg", "loop-simplify"]) }),
            (1, "loop-unroll-and-jam") => {
                Some(Pass { run: loops::unroll::jam::unproved::run, ..self.after(&self.prerequisites[1..]) })
            }
            (1, _) => Some(self.after(&self.prerequisites[1..])),
            _ => None,
        }
    }
}
