//! Cores that serve one class of request each, such as one cipher. Each class has a
//! [`Scheduler`](crate::Scheduler) of its own, so that none waits behind another.

use crate::{ConfigError, Core, Policy, scheduler::check};

/// What one class's [`Scheduler::rearrange`](crate::Scheduler::rearrange) takes.
pub struct Arrangement {
    /// The policy, with this class's thresholds.
    pub policy: Policy,
    /// All the slots, with `None` for those of other classes.
    pub slots: Vec<Option<Core>>,
}

impl Arrangement {
    /// One for each of `classes`, if all are sound. A slot has its class and its core, and the
    /// policy has the thresholds of the first class, then those of the second, and so on.
    pub fn of_each(
        classes: usize,
        policy: &Policy,
        slots: &[Option<(usize, Core)>],
    ) -> Result<Vec<Self>, ConfigError> {
        let slots_of = |class| {
            let own =
                |slot: &Option<_>| slot.filter(|&(its, _)| its == class).map(|(_, core)| core);
            slots.iter().map(own).collect::<Vec<_>>()
        };
        let boundaries = |class| kinds_in(&slots_of(class)).len().max(1) - 1;
        let wanted = (0..classes).map(boundaries).sum();
        if let Some(given) = policy.thresholds().map(<[_]>::len).filter(|&given| given != wanted) {
            return Err(ConfigError::ThresholdCount { given, wanted });
        }
        let mut thresholds = policy.thresholds().unwrap_or_default().iter().copied();
        let arrange = |class| {
            let own = thresholds.by_ref().take(boundaries(class)).collect();
            let (policy, slots) = (policy.clone().with_thresholds(own), slots_of(class));
            check(&policy, &slots)?;
            Ok(Self { policy, slots })
        };
        (0..classes).map(arrange).collect()
    }
}

/// Sorts a list of cores by class. Those that name none stand for one each in every class that no
/// core names, or else belong to the first.
pub fn by_class<K: Clone>(classes: usize, cores: &[(Option<usize>, K)]) -> Vec<(usize, K)> {
    let is_named = |class| cores.iter().any(|&(named, _)| named == Some(class));
    let all_named = (0..classes).all(is_named);
    let of_class = |class| {
        let takes_unnamed = if all_named { class == 0 } else { !is_named(class) };
        let own = cores.iter().filter(move |core| core.0.map_or(takes_unnamed, |its| its == class));
        own.map(move |(_, core)| (class, core.clone()))
    };
    (0..classes).flat_map(of_class).collect()
}

/// The distinct kinds, ascending.
pub(crate) fn kinds_in(slots: &[Option<Core>]) -> Vec<usize> {
    let mut kinds: Vec<_> = slots.iter().flatten().map(|core| core.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

#[cfg(test)]
mod tests {
    use flexmesh_types::Bytes;

    use super::*;

    #[test]
    fn each_class_gets_its_own_cores_and_thresholds() {
        let cores = by_class(3, &[(None, 0), (Some(1), 2), (None, 1)]);
        assert_eq!(cores, [(0, 0), (0, 1), (1, 2), (2, 0), (2, 1)]);
        let slots: Vec<_> =
            cores.into_iter().map(|(class, kind)| Some((class, Core::of_kind(kind)))).collect();
        let split = |sizes: &[u64]| {
            let thresholds = sizes.iter().copied().map(Bytes).collect();
            Arrangement::of_each(3, &Policy::Steal { thresholds }, &slots)
        };
        let each = split(&[900, 300]).unwrap();
        let thresholds = each.iter().map(|class| class.policy.thresholds().unwrap());
        assert!(thresholds.eq([&[Bytes(900)][..], &[], &[Bytes(300)]]));
        assert_eq!(each[1].slots, [None, None, Some(Core::of_kind(2)), None, None]);
        assert!(split(&[900]).is_err() && split(&[900, 300, 400]).is_err());
    }
}
