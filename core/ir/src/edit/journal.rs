//! Checkpoints, and the patches that undo and redo what happened between them.

use super::change::Change;
use crate::{Editor, Global, OrderedSet, Value};

/// The changes since the outermost open checkpoint. With none open, nothing is kept.
#[derive(Default)]
pub(super) struct Journal {
    changes: Vec<Change>,
    groups: Vec<Group>,
    /// The label for the next change. A label that no change follows makes no group.
    next_label: Option<Label>,
    subject: Option<Global>,
    open: usize,
}

impl Journal {
    /// Notes the label and the subject of the change that comes next, where they are new.
    fn prepare(&mut self, subject: Option<Global>) {
        if let Some(label) = self.next_label.take() {
            self.start_group(label, self.changes.len());
        }
        if let Some(subject) = subject
            && self.subject.replace(subject) != Some(subject)
        {
            self.changes.push(Change::Within(subject));
        }
    }

    /// Edits with the label of those before them join their group.
    fn start_group(&mut self, label: Label, start: usize) {
        if self.groups.last().is_none_or(|last| last.label != label) {
            self.groups.push(Group { label, start });
        }
    }
}

type Label = std::borrow::Cow<'static, str>;

#[derive(Clone)]
struct Group {
    label: Label,
    start: usize,
}

/// A state to come back to. Close it with `accept`, `commit` or `revert`, which also close any opened after it.
#[must_use = "a checkpoint must be accepted, committed or reverted"]
pub struct Checkpoint {
    changes: usize,
    groups: usize,
    depth: usize,
}

/// A run of edits that can be undone and redone, whole or one labelled group at a time.
///
/// A patch may only be moved while the functions that it touches are as it left them.
#[derive(Clone, Default)]
pub struct Patch {
    changes: Vec<Change>,
    groups: Vec<Group>,
    /// Where each patch that was appended to this one begins.
    appended: Vec<usize>,
    /// How many of the changes the module now has.
    applied: usize,
}

impl Patch {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The label of each group. Edits before the first label belong to the first group.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.groups.iter().map(|group| &*group.label)
    }

    /// The functions and other globals that it changes, adds or removes.
    pub fn touched(&self) -> Vec<Global> {
        let subjects = self.changes.iter().filter_map(|change| match change {
            Change::Within(global) => Some(*global),
            _ => None,
        });
        subjects.collect::<OrderedSet<_>>().into_iter().collect()
    }

    /// Each value whose uses were taken over, with the value that took them, in order.
    pub fn replacements(&self) -> impl Iterator<Item = (Value, Value)> {
        self.changes.iter().filter_map(|change| match change {
            Change::Replaced(old, new) => Some((*old, *new)),
            _ => None,
        })
    }

    /// How many patches were appended to this one.
    pub fn appended_count(&self) -> usize {
        self.appended.len()
    }

    /// Adds later edits to this patch. Both must be fully applied.
    pub fn append(&mut self, mut later: Patch) {
        assert!(self.applied == self.changes.len() && later.applied == later.changes.len(), "both are applied");
        let offset = self.changes.len();
        self.groups.extend(later.groups.into_iter().map(|group| Group { start: group.start + offset, ..group }));
        self.appended.push(offset);
        self.changes.append(&mut later.changes);
        self.applied = self.changes.len();
    }
}

impl Editor {
    #[inline]
    pub fn save(&mut self) -> Checkpoint {
        let journal = &mut self.journal;
        journal.subject = None;
        journal.open += 1;
        Checkpoint { changes: journal.changes.len(), groups: journal.groups.len(), depth: journal.open - 1 }
    }

    /// Keeps the edits since a checkpoint. One that encloses it can still revert them.
    #[inline]
    pub fn accept(&mut self, checkpoint: Checkpoint) {
        self.close(&checkpoint);
        if self.journal.open == 0 {
            self.journal.changes.clear();
            self.journal.groups.clear();
        }
    }

    /// Keeps the edits since a checkpoint as a group, for when the label is known only afterwards.
    pub fn accept_as(&mut self, checkpoint: Checkpoint, label: &'static str) {
        self.journal.groups.truncate(checkpoint.groups);
        self.journal.start_group(label.into(), checkpoint.changes);
        self.accept(checkpoint);
    }

    /// Keeps the edits since a checkpoint, and returns them as a patch to undo later.
    pub fn commit(&mut self, checkpoint: Checkpoint) -> Patch {
        let patch = self.cut(&checkpoint);
        if self.journal.open > 0 {
            self.journal.changes.extend_from_slice(&patch.changes);
        }
        patch
    }

    /// Takes back the edits since a checkpoint, and returns them as a patch to redo later.
    pub fn revert(&mut self, checkpoint: Checkpoint) -> Patch {
        let mut patch = self.cut(&checkpoint);
        for change in patch.changes.iter_mut().rev() {
            change.apply(&mut self.module);
        }
        patch.applied = 0;
        patch
    }

    pub fn undo(&mut self, patch: &mut Patch) {
        self.seek(patch, 0);
    }

    pub fn redo(&mut self, patch: &mut Patch) {
        self.seek(patch, usize::MAX);
    }

    /// Undoes or redoes until just the first `groups` groups of a patch are applied. Between groups the IR can be
    /// printed, but need not be valid.
    pub fn seek(&mut self, patch: &mut Patch, groups: usize) {
        let goal =
            if groups == 0 { 0 } else { patch.groups.get(groups).map_or(patch.changes.len(), |next| next.start) };
        self.seek_change(patch, goal);
    }

    /// Undoes or redoes until just the first `count` of the patches that were appended to this one are applied.
    pub fn seek_appended(&mut self, patch: &mut Patch, count: usize) {
        self.seek_change(patch, patch.appended.get(count).copied().unwrap_or(patch.changes.len()));
    }

    fn seek_change(&mut self, patch: &mut Patch, goal: usize) {
        while patch.applied != goal {
            let forwards = patch.applied < goal;
            let index = if forwards { patch.applied } else { patch.applied - 1 };
            patch.changes[index].apply(&mut self.module);
            if self.journal.open > 0 {
                self.journal.changes.push(patch.changes[index].clone());
            }
            patch.applied = if forwards { index + 1 } else { index };
        }
        self.journal.subject = None;
    }

    /// Starts a group of edits, which the page plays as one: "clone the body, copy 2".
    pub fn label(&mut self, label: impl Into<std::borrow::Cow<'static, str>>) {
        self.journal.next_label = Some(label.into());
    }

    /// Whether a checkpoint is open, so that edits can be taken back.
    pub fn is_journalling(&self) -> bool {
        self.journal.open > 0
    }

    /// Makes a change and journals it. It is inlined, since each caller knows what kind of change it makes.
    #[inline(always)]
    pub(super) fn perform(&mut self, mut change: Change) {
        if self.is_journalling() {
            self.journal.prepare(change.subject(&self.module));
        }
        change.apply(&mut self.module);
        self.edit_count += 1;
        if let Some(affected) = &mut self.affected {
            affected.note(&change);
        }
        if self.is_journalling() {
            self.journal.changes.push(change);
        }
    }

    /// The same out of line, for an edit that has a shorter way when there is no journal.
    #[inline(never)]
    pub(super) fn perform_apart(&mut self, change: Change) {
        self.perform(change);
    }

    #[inline]
    fn close(&mut self, checkpoint: &Checkpoint) {
        assert!(checkpoint.depth < self.journal.open, "the checkpoint is still open");
        self.journal.open = checkpoint.depth;
        self.journal.subject = None;
        if checkpoint.depth == 0 {
            self.journal.next_label = None;
        }
    }

    fn cut(&mut self, checkpoint: &Checkpoint) -> Patch {
        self.close(checkpoint);
        let changes = self.journal.changes.split_off(checkpoint.changes);
        let mut groups = self.journal.groups.split_off(checkpoint.groups);
        groups.iter_mut().for_each(|group| group.start -= checkpoint.changes);
        Patch { applied: changes.len(), changes, groups, appended: Vec::new() }
    }
}
