/// For each of `wanted` items, its partner among `found` items, pairing off as many as `fits` allows.
///
/// Taking the first fit would not do: a loose matcher could use up the only row that a strict one accepts.
pub(super) fn greatest(
    wanted: usize,
    found: usize,
    fits: impl Fn(usize, usize) -> bool,
) -> Vec<Option<usize>> {
    let candidates: Vec<Vec<usize>> =
        (0..wanted).map(|want| (0..found).filter(|&find| fits(want, find)).collect()).collect();
    let mut holders = vec![None; found];
    for want in 0..wanted {
        claim(want, &candidates, &mut holders, &mut vec![false; found]);
    }
    (0..wanted).map(|want| holders.iter().position(|holder| *holder == Some(want))).collect()
}

/// Finds `want` a partner, moving earlier holders on to others where they have any.
fn claim(
    want: usize,
    candidates: &[Vec<usize>],
    holders: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = candidates[want].iter().copied().find(|&find| holders[find].is_none());
    let partner = free.or_else(|| {
        candidates[want].iter().copied().find(|&find| {
            !std::mem::replace(&mut tried[find], true)
                && holders[find].is_some_and(|holder| claim(holder, candidates, holders, tried))
        })
    });
    partner.map(|find| holders[find] = Some(want)).is_some()
}
