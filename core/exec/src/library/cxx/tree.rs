//! The red-black tree under libstdc++'s `std::map` and `std::set`.
//!
//! A node is a colour and pointers to its parent and its children. The root's parent is a red header, whose own parent
//! is the root, and whose children are the first and the last node.

use crate::library::{Context, Plain, Reply, pointer, void};
use crate::{Memory, Pointer, Result, Stop};

/// The links of a node, by their place among its words. A side is `LEFT` or `RIGHT`, and `side ^ 1` is the other.
const PARENT: u64 = 1;
const LEFT: u64 = 2;
const RIGHT: u64 = 3;
/// No tree that fits into memory needs more for one operation, unless it is damaged.
const MOST_LINKS: u32 = 10_000;

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name {
        _ if name.starts_with("_ZSt18_Rb_tree_increment") => |c| step(c, RIGHT),
        _ if name.starts_with("_ZSt18_Rb_tree_decrement") => |c| step(c, LEFT),
        _ if name.starts_with("_ZSt29_Rb_tree_insert_and_rebalance") => |c| {
            let (side, node, parent, header) =
                (if c.size(0)? != 0 { LEFT } else { RIGHT }, c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
            Tree { memory: c.memory, header, links_followed: 0 }.insert(node, parent, side).and_then(|()| void())
        },
        _ if name.starts_with("_ZSt28_Rb_tree_rebalance_for_erase") => |c| {
            let (node, header) = (c.pointer(0)?, c.pointer(1)?);
            Tree { memory: c.memory, header, links_followed: 0 }.erase(node).and_then(|()| pointer(node))
        },
        _ => return None,
    })
}

fn step(c: &mut Context, side: u64) -> Result<Reply> {
    let node = c.pointer(0)?;
    pointer(Tree { memory: c.memory, header: Pointer::NULL, links_followed: 0 }.neighbour(node, side)?)
}

struct Tree<'a> {
    memory: &'a mut Memory,
    header: Pointer,
    links_followed: u32,
}

impl Tree<'_> {
    fn get(&mut self, node: Pointer, link: u64) -> Result<Pointer> {
        self.links_followed += 1;
        if self.links_followed > MOST_LINKS {
            return Err(Stop::undefined("the tree of a `std::map` or `std::set` is damaged"));
        }
        self.memory.load_pointer(node.plus(link * self.memory.pointer_bytes()))
    }

    fn set(&mut self, node: Pointer, link: u64, to: Pointer) -> Result<()> {
        self.memory.store_pointer(node.plus(link * self.memory.pointer_bytes()), to)
    }

    fn links_to(&mut self, node: Pointer, link: u64, to: Pointer) -> Result<bool> {
        Ok(self.get(node, link)?.address == to.address)
    }

    fn is_red(&mut self, node: Pointer) -> Result<bool> {
        Ok(!node.is_null() && self.memory.load_int(node, 4)? == 0)
    }

    fn paint(&mut self, node: Pointer, red: bool) -> Result<()> {
        if node.is_null() { Ok(()) } else { self.memory.store_int(node, 4, (!red).into()) }
    }

    fn is_header(&mut self, node: Pointer) -> Result<bool> {
        let above = self.get(node, PARENT)?;
        Ok(self.is_red(node)? && (above.is_null() || self.links_to(above, PARENT, node)?))
    }

    /// A node's parent, and the link of that which leads to it.
    fn place(&mut self, node: Pointer) -> Result<(Pointer, u64)> {
        let parent = self.get(node, PARENT)?;
        let side = if self.links_to(parent, LEFT, node)? { LEFT } else { RIGHT };
        Ok((parent, if self.is_header(parent)? { PARENT } else { side }))
    }

    fn attach(&mut self, (parent, link): (Pointer, u64), child: Pointer) -> Result<()> {
        self.set(parent, link, child)?;
        if child.is_null() { Ok(()) } else { self.set(child, PARENT, parent) }
    }

    /// The next node towards a side. The header lies beyond both ends.
    fn neighbour(&mut self, mut node: Pointer, side: u64) -> Result<Pointer> {
        if self.is_header(node)? {
            return self.get(node, side ^ 1);
        }
        let mut below = self.get(node, side)?;
        if below.is_null() {
            loop {
                match self.place(node)? {
                    (parent, link) if link == side => node = parent,
                    (parent, _) => return Ok(parent),
                }
            }
        }
        while !below.is_null() {
            (node, below) = (below, self.get(below, side ^ 1)?);
        }
        Ok(node)
    }

    /// Moves a node down towards a side. Its child on the other side takes its place.
    fn rotate(&mut self, node: Pointer, side: u64) -> Result<()> {
        let (place, child) = (self.place(node)?, self.get(node, side ^ 1)?);
        let inner = self.get(child, side)?;
        self.attach((node, side ^ 1), inner)?;
        self.attach(place, child)?;
        self.attach((child, side), node)
    }

    fn insert(&mut self, node: Pointer, parent: Pointer, side: u64) -> Result<()> {
        let is_first = parent.address == self.header.address;
        for end in [LEFT, RIGHT] {
            self.set(node, end, Pointer::NULL)?;
            if is_first || end == side && self.links_to(self.header, end, parent)? {
                self.set(self.header, end, node)?;
            }
        }
        self.attach((parent, if is_first { PARENT } else { side }), node)?;
        self.paint(node, true)?;
        self.mend_red_pair(node)
    }

    fn mend_red_pair(&mut self, mut node: Pointer) -> Result<()> {
        loop {
            let (mut parent, link) = self.place(node)?;
            if link == PARENT || !self.is_red(parent)? {
                return self.paint(node, link != PARENT);
            }
            let (grandparent, side) = self.place(parent)?;
            let uncle = self.get(grandparent, side ^ 1)?;
            if !self.is_red(uncle)? {
                if link != side {
                    self.rotate(parent, side)?;
                    parent = node;
                }
                self.rotate(grandparent, side ^ 1)?;
                return self.paint(parent, false).and_then(|()| self.paint(grandparent, true));
            }
            [(parent, false), (uncle, false), (grandparent, true)]
                .into_iter()
                .try_for_each(|(node, red)| self.paint(node, red))?;
            node = grandparent;
        }
    }

    fn erase(&mut self, node: Pointer) -> Result<()> {
        let inwards = [(LEFT, self.neighbour(node, RIGHT)?), (RIGHT, self.neighbour(node, LEFT)?)];
        for (end, next) in inwards {
            if self.links_to(self.header, end, node)? {
                self.set(self.header, end, next)?;
            }
        }
        // A node with at most one child is unlinked: this one, or else its successor, which then takes its place.
        let has_both = !self.get(node, LEFT)?.is_null() && !self.get(node, RIGHT)?.is_null();
        let unlinked = if has_both { inwards[0].1 } else { node };
        let (mut gap, was_red, left) = (self.place(unlinked)?, self.is_red(unlinked)?, self.get(unlinked, LEFT)?);
        let child = if left.is_null() { self.get(unlinked, RIGHT)? } else { left };
        self.attach(gap, child)?;
        if has_both {
            let (place, red) = (self.place(node)?, self.is_red(node)?);
            for side in [LEFT, RIGHT] {
                let below = self.get(node, side)?;
                self.attach((unlinked, side), below)?;
            }
            self.attach(place, unlinked).and_then(|()| self.paint(unlinked, red))?;
            gap.0 = if gap.0.address == node.address { unlinked } else { gap.0 };
        }
        if was_red { Ok(()) } else { self.mend_short_side(gap) }
    }

    /// The paths through this link have one black node too few.
    fn mend_short_side(&mut self, (mut parent, mut side): (Pointer, u64)) -> Result<()> {
        loop {
            let node = self.get(parent, side)?;
            if side == PARENT || self.is_red(node)? {
                return self.paint(node, false);
            }
            let sibling = self.get(parent, side ^ 1)?;
            let (near, far) = (self.get(sibling, side)?, self.get(sibling, side ^ 1)?);
            if self.is_red(sibling)? {
                self.rotate(parent, side)?;
                self.paint(sibling, false).and_then(|()| self.paint(parent, true))?;
            } else if self.is_red(far)? {
                let red = self.is_red(parent)?;
                self.rotate(parent, side)?;
                return [(sibling, red), (parent, false), (far, false)]
                    .into_iter()
                    .try_for_each(|(node, red)| self.paint(node, red));
            } else if self.is_red(near)? {
                self.rotate(sibling, side ^ 1)?;
                self.paint(near, false).and_then(|()| self.paint(sibling, true))?;
            } else {
                self.paint(sibling, true)?;
                (parent, side) = self.place(parent)?;
            }
        }
    }
}
