//! The strongly connected components of a graph whose nodes are numbers.

use liftlab_ir::OrderedSet;

/// The components, each after all that have an edge to it, and otherwise in the order of the nodes.
pub fn strong_components(edges: &[OrderedSet<usize>]) -> Vec<Vec<usize>> {
    // Kosaraju's algorithm: finish the nodes depth first, then search backwards from the last one finished.
    let (mut finished, mut seen) = (Vec::new(), vec![false; edges.len()]);
    let mut stack: Vec<(usize, bool)> = (0..edges.len()).map(|node| (node, false)).collect();
    while let Some((node, is_done)) = stack.pop() {
        if is_done {
            finished.push(node);
        } else if !std::mem::replace(&mut seen[node], true) {
            stack.push((node, true));
            stack.extend(edges[node].iter().filter(|&&next| !seen[next]).map(|&next| (next, false)));
        }
    }
    let mut sources = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        for &to in targets {
            sources[to].push(from);
        }
    }
    let mut components = Vec::new();
    for root in finished.into_iter().rev() {
        let (mut component, mut pending) = (Vec::new(), vec![root]);
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut seen[node], false) {
                component.push(node);
                pending.extend(&sources[node]);
            }
        }
        component.sort_unstable();
        components.extend((!component.is_empty()).then_some(component));
    }
    components
}
