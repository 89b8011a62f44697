use std::panic::{AssertUnwindSafe, catch_unwind};

use flexmesh_scheduler::{Eligibility, Policy, Rank};

/// The same policy, except that a panic in the caller's functions cannot tear the scheduler apart.
pub fn against_panics(mut policy: Policy) -> Policy {
    if let Policy::Priority { rank, eligibility, .. } = &mut policy {
        if let Rank::Custom(theirs) = rank.clone() {
            *rank = Rank::custom(move |job| {
                catch_unwind(AssertUnwindSafe(|| theirs(job))).unwrap_or(u32::MAX)
            });
        }
        if let Eligibility::Custom(theirs) = eligibility.clone() {
            *eligibility = Eligibility::custom(move |job, now| {
                catch_unwind(AssertUnwindSafe(|| theirs(job, now))).unwrap_or(false)
            });
        }
    }
    policy
}
