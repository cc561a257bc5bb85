//! `!tbaa`, `!alias.scope` and `!noalias` on loads and stores.
//!
//! It is undefined for two accesses to share a byte if their tags keep them apart, unless both read it. The two sides
//! use that in different ways:
//!
//! - **The source** is taken not to have done so, for the pairs of accesses that one run makes.
//! - **The target** must not do so either, whatever its callers and its other trips access. So each of its tags is split
//!   into *claims*, each an unknown condition on the place. The source meets a claim by accessing that place with a tag
//!   that says at least as much.

use std::collections::BTreeSet;
use std::rc::Rc;

use liftlab_ir::{Align, ConstData, Inst, Map, Metadata, Module, Node, Op, OrderedMap, OrderedSet};
use liftlab_solver::Term;

use super::{Execution, Extent, Home, Program, Scalar, spell_node};

/// No type of C lies deeper in its structs, and a malformed one may have a cycle.
const PATH_LENGTH: usize = 32;
/// Each pair of accesses is one more premise of every question, so a run has at most so many.
const PAIRS: usize = 128;
/// An access is held against so many of those before it.
const WINDOW: usize = 64;

/// A type, a scope or a domain, by its place in a list that both sides share.
type Name = usize;
type Scopes = BTreeSet<Name>;

/// One thing that a tag says.
#[derive(PartialEq, Eq, Hash)]
enum Claim {
    /// The access is at this offset in a value of this type.
    Type(Name, u64),
    /// Of one domain, it is in no other scopes than these.
    Within(Scopes),
    Outside(Scopes),
}

/// What the metadata of one access says. A part that is malformed or unusual is left empty.
#[derive(Default, PartialEq)]
pub(super) struct Tags {
    /// From the outermost struct through the scalar to the root, each type with the access's offset in it.
    path: Vec<(Name, u64)>,
    /// Its `!alias.scope`, by domain.
    within: OrderedMap<Name, Scopes>,
    outside: Scopes,
    /// The target's claims that follow from it: the number of each, and whether it is of a scope.
    pub claims: Vec<(usize, bool)>,
}

/// The tags of one function.
#[derive(Default)]
pub(crate) struct Aliasing {
    tags: Map<Inst, Rc<Tags>>,
    /// The scopes that are not known by their text.
    labels: Map<Node, String>,
    /// Whether some scope of the source may begin more than once in a call.
    pub renews_scopes: bool,
    /// Whether the two sides have other tagged accesses, or have them in another order. If not, no tag was used.
    is_used: bool,
}

/// An access that the source has made in this run.
struct Touch {
    tags: Rc<Tags>,
    place: Extent,
    writes: bool,
    is_reached: Term,
    era: Term,
    /// Whether no scope has begun anew since.
    is_in_scope: bool,
}

#[derive(Default)]
pub(super) struct Touches {
    earlier: Vec<Touch>,
    pairs: usize,
}

impl Tags {
    /// Whether the metadata with this key is among what has been read.
    pub fn covers(&self, key: &str) -> bool {
        match key {
            "!tbaa" => !self.path.is_empty(),
            "!alias.scope" => !self.within.is_empty(),
            "!noalias" => !self.outside.is_empty(),
            _ => false,
        }
    }

    fn own_claims(&self) -> Vec<Claim> {
        let mut claims: Vec<Claim> = self.within.values().cloned().map(Claim::Within).collect();
        claims.extend(self.path.first().map(|&(ty, offset)| Claim::Type(ty, offset)));
        if !self.outside.is_empty() {
            claims.push(Claim::Outside(self.outside.clone()));
        }
        claims
    }

    /// Whether every access that the claim keeps apart is kept apart by these tags too.
    fn implies(&self, claim: &Claim) -> bool {
        match claim {
            &Claim::Type(ty, offset) => self.path.contains(&(ty, offset)),
            Claim::Within(scopes) => self.within.values().any(|own| own.is_subset(scopes)),
            Claim::Outside(scopes) => scopes.is_subset(&self.outside),
        }
    }

    /// Two types with one root may alias only if the path of one leads through the other.
    fn has_other_type(&self, other: &Tags) -> bool {
        let (Some(mine), Some(theirs)) = (self.path.first(), other.path.first()) else { return false };
        self.path.last() == other.path.last() && !self.path.contains(theirs) && !other.path.contains(mine)
    }

    fn keeps_out_of(&self, other: &Tags) -> bool {
        other.within.values().any(|scopes| scopes.is_subset(&self.outside))
    }
}

impl Aliasing {
    /// For a source and its target.
    pub(super) fn of(programs: [&Program; 2]) -> [Aliasing; 2] {
        let mut names = OrderedSet::default();
        let mut claims = OrderedSet::default();
        let [old_labels, new_labels] = labels(programs);
        // The target comes first, since it says which claims there are.
        let new_tags = read_all(programs[1], &new_labels, &mut names, &mut claims);
        let old_tags = read_all(programs[0], &old_labels, &mut names, &mut claims);
        let is_used = outline(programs[0], &old_tags) != outline(programs[1], &new_tags);
        let renews_scopes = renews_scopes(programs[0]);
        [
            Aliasing { tags: old_tags, labels: old_labels, renews_scopes, is_used },
            Aliasing { tags: new_tags, labels: new_labels, renews_scopes, is_used },
        ]
    }

    pub(super) fn tags_of(&self, access: Inst) -> Option<&Tags> {
        self.tags.get(&access).map(|tags| &**tags)
    }

    /// What a scope is called on both sides.
    pub fn name_of_scope(&self, module: &Module, scope: Node) -> String {
        label(module, &self.labels, scope)
    }
}

fn label(module: &Module, labels: &Map<Node, String>, node: Node) -> String {
    labels.get(&node).cloned().unwrap_or_else(|| spell_node(module, node))
}

fn instructions<'a>(program: &'a Program) -> impl Iterator<Item = Inst> + 'a {
    program.flow.order.iter().flat_map(|&block| program.module.insts(block))
}

fn read_all(
    program: &Program,
    labels: &Map<Node, String>,
    names: &mut OrderedSet<String>,
    claims: &mut OrderedSet<Claim>,
) -> Map<Inst, Rc<Tags>> {
    let module = program.module;
    let mut accesses = OrderedMap::<[Option<Node>; 3], Vec<Inst>>::default();
    for inst in instructions(program).filter(|&inst| module.is_simple_access(inst)) {
        let nodes = ["tbaa", "alias.scope", "noalias"].map(|kind| module.attachment(inst, kind));
        if nodes != [None; 3] {
            accesses.entry(nodes).or_default().push(inst);
        }
    }
    let mut name = |node: Node| names.insert_full(label(module, labels, node)).0;
    let mut kinds = Vec::new();
    for &[tbaa, within, outside] in accesses.keys() {
        let mut tags = Tags::default();
        for (ty, offset) in tbaa.and_then(|tag| path(module, tag)).unwrap_or_default() {
            tags.path.push((name(ty), offset));
        }
        for (scope, domain) in within.and_then(|list| scopes_in(module, list)).unwrap_or_default() {
            tags.within.entry(name(domain)).or_default().insert(name(scope));
        }
        for (scope, _) in outside.and_then(|list| scopes_in(module, list)).unwrap_or_default() {
            tags.outside.insert(name(scope));
        }
        if program.is_target {
            claims.extend(tags.own_claims());
        }
        kinds.push(tags);
    }
    let mut found = Map::default();
    for (mut tags, insts) in kinds.into_iter().zip(accesses.into_values()) {
        for (number, claim) in claims.iter().enumerate() {
            if tags.implies(claim) {
                tags.claims.push((number, !matches!(claim, Claim::Type(..))));
            }
        }
        let tags = Rc::new(tags);
        found.extend(insts.into_iter().map(|inst| (inst, tags.clone())));
    }
    found
}

/// A tag is `!{base type, access type, offset}`. A fourth part may say that the bytes never change, which is more than
/// a type can say. A type is `!{name, member, offset, member, offset, …}`, and the one member of a scalar is its parent.
fn path(module: &Module, tag: Node) -> Option<Vec<(Node, u64)>> {
    let number =
        |item: &Metadata| if let &Metadata::Value(value) = item { module.as_int(value)?.to_u64() } else { None };
    let &[Metadata::Node(base), Metadata::Node(access), ref offset, ref rest @ ..] = &module.node(tag).items[..] else {
        return None;
    };
    if rest.iter().any(|is_constant| number(is_constant) != Some(0)) {
        return None;
    }
    let mut steps = vec![(base, number(offset)?)];
    while steps.len() <= PATH_LENGTH {
        let (ty, offset) = steps[steps.len() - 1];
        let [Metadata::Text(_), members @ ..] = &module.node(ty).items[..] else { return None };
        if members.is_empty() {
            return if offset == 0 && steps.contains(&(access, 0)) { Some(steps) } else { None };
        }
        let mut inner = None;
        for member in members.chunks(2) {
            let (Metadata::Node(node), start) = (member[0], member.get(1).map_or(Some(0), number)?) else {
                return None;
            };
            if start <= offset {
                inner = Some((node, offset - start));
            }
        }
        steps.push(inner?);
    }
    None
}

/// Each scope of a list with its domain, unless one is malformed.
fn scopes_in(module: &Module, list: Node) -> Option<Vec<(Node, Node)>> {
    // Other tuples may be different and yet have one text.
    let has_identity = |node: Node| {
        let data = module.node(node);
        if data.distinct { data.number.is_some() } else { matches!(data.items.first(), Some(Metadata::Text(_))) }
    };
    let mut found = Vec::new();
    for &item in &module.node(list).items {
        let Metadata::Node(scope) = item else { return None };
        let &[_, Metadata::Node(domain), ..] = &module.node(scope).items[..] else { return None };
        if !has_identity(scope) || !has_identity(domain) {
            return None;
        }
        found.push((scope, domain));
    }
    Some(found)
}

/// The scopes that an instruction begins.
pub(crate) fn declared_list(module: &Module, inst: Inst) -> Option<Node> {
    let call = module.as_call(inst).filter(|call| call.is_intrinsic("experimental.noalias.scope.decl"))?;
    match module.as_constant(*call.arguments.first()?)? {
        &ConstData::Metadata(Metadata::Node(list)) => Some(list),
        _ => None,
    }
}

/// LLVM numbers metadata anew each time that it prints. A scope means nothing outside its function, so any names will do
/// that keep two apart: where the numbers do not agree, it is known by its description and its rank among those like it.
fn labels(programs: [&Program; 2]) -> [Map<Node, String>; 2] {
    let [Some(old), Some(new)] = programs.map(all_scopes) else { return Default::default() };
    let known: BTreeSet<String> = old.keys().map(|&scope| spell_node(programs[0].module, scope)).collect();
    if new.keys().all(|&scope| known.contains(&spell_node(programs[1].module, scope))) {
        return Default::default();
    }
    [ranked(programs[0].module, &old), ranked(programs[1].module, &new)]
}

/// With their domains. `None` if some are compared by their text anyway, as those of a call are.
fn all_scopes(program: &Program) -> Option<OrderedMap<Node, Node>> {
    let module = program.module;
    let mut found = OrderedMap::default();
    for inst in instructions(program) {
        let attached = ["alias.scope", "noalias"].map(|kind| module.attachment(inst, kind));
        if attached != [None; 2] && !module.is_simple_access(inst) {
            return None;
        }
        for list in attached.into_iter().flatten().chain(declared_list(module, inst)) {
            found.extend(scopes_in(module, list)?);
        }
    }
    Some(found)
}

fn ranked(module: &Module, scopes: &OrderedMap<Node, Node>) -> Map<Node, String> {
    let mut likes = Map::<String, OrderedSet<String>>::default();
    let mut rank = |node: Node, prefix: &str| {
        let description = match module.node(node).items.last() {
            Some(&Metadata::Text(text)) => format!("{prefix} {:?}", module.text(text)),
            _ => prefix.to_owned(),
        };
        let (rank, _) = likes.entry(description.clone()).or_default().insert_full(spell_node(module, node));
        format!("{description} {rank}")
    };
    let mut labels = Map::default();
    for (&scope, &domain) in scopes {
        let of_domain = rank(domain, "domain");
        labels.insert(scope, rank(scope, &format!("scope of {of_domain}")));
        labels.insert(domain, of_domain);
    }
    labels
}

fn renews_scopes(program: &Program) -> bool {
    let module = program.module;
    let mut declared = BTreeSet::new();
    for inst in instructions(program) {
        for &item in declared_list(module, inst).iter().flat_map(|&list| &module.node(list).items) {
            let Metadata::Node(scope) = item else { return true };
            let is_in_loop = program.flow.headers_around(module.block_of(inst)).next().is_some();
            if is_in_loop || !declared.insert(spell_node(module, scope)) {
                return true;
            }
        }
    }
    false
}

/// Each tagged access of more than a variable: whether it writes, how many loops it is in, and its tags.
fn outline<'t>(program: &Program, tags: &'t Map<Inst, Rc<Tags>>) -> Vec<(bool, usize, &'t Tags)> {
    let module = program.module;
    let is_alloca = |inst: Inst| matches!(module.op(inst), Op::Alloca { .. });
    let mut found = Vec::new();
    for inst in instructions(program) {
        if let Some(own) = tags.get(&inst)
            && !module.accessed_pointer(inst).and_then(|pointer| pointer.as_inst()).is_some_and(is_alloca)
        {
            let depth = program.flow.headers_around(module.block_of(inst)).count();
            found.push((matches!(module.op(inst), Op::Store(_)), depth, &**own));
        }
    }
    found
}

impl Touches {
    pub fn begin_scope(&mut self) {
        self.earlier.iter_mut().rev().take(WINDOW).for_each(|touch| touch.is_in_scope = false);
    }

    /// Another lifetime may use the same addresses for another type.
    pub fn forget(&mut self) {
        self.earlier.clear();
    }
}

impl Execution<'_> {
    /// The source is undefined if an access meets an earlier one that its tags keep apart.
    pub(super) fn keep_apart(&mut self, access: Inst, pointer: Scalar, size: u64, align: Align) {
        let aliasing = &self.program.aliasing;
        let (Some(tags), Ok(size)) = (aliasing.tags.get(&access), u32::try_from(size)) else { return };
        if self.program.is_target || !aliasing.is_used || self.home(pointer) != Home::Shared {
            return;
        }
        let touch = Touch {
            tags: tags.clone(),
            place: self.world.place(pointer, size, align),
            writes: matches!(self.module.op(access), Op::Store(_)),
            is_reached: self.state.is_reached(self.world),
            era: self.state.effects.era,
            is_in_scope: true,
        };
        let mut clashes = Vec::new();
        for earlier in self.touches.earlier.iter().rev().take(WINDOW) {
            let by_scope = earlier.is_in_scope && (tags.keeps_out_of(&earlier.tags) || earlier.tags.keeps_out_of(tags));
            let must_be_apart = (touch.writes || earlier.writes) && (by_scope || tags.has_other_type(&earlier.tags));
            if !must_be_apart || self.touches.pairs >= PAIRS {
                continue;
            }
            // C lets one place be used for one type after another, and compilers leave that alone where they see it.
            let world = &mut *self.world;
            let distance = world.sub(touch.place.address, earlier.place.address);
            if world.as_constant(distance).is_some() {
                continue;
            }
            let known = world.separations.len();
            let are_apart = world.are_apart(touch.place, earlier.place);
            if !world.features.has_lanes {
                world.separations.truncate(known);
            }
            // A call in between may have freed the one place, and made the other at its address.
            let all = [earlier.is_reached, world.eq(earlier.era, touch.era), world.not(are_apart)];
            let clash = world.all(&all);
            self.touches.pairs += usize::from(clash != world.no);
            clashes.push(clash);
        }
        clashes.into_iter().for_each(|clash| self.undefined_if(clash));
        self.touches.earlier.push(touch);
    }
}
