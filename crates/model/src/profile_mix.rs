//! One profile for a card that holds the cores of several ciphers.

use std::num::NonZeroU32;

use itertools::Itertools;

use crate::{CoreKind, Deal, Profile, ProfileError, Tariff};

impl Profile {
    /// Joins the profiles of some ciphers, among which flows are [dealt](Deal) by these weights.
    /// Their kinds get names such as `nea2:L`. They share the first link, and the host schedules.
    pub fn mix(mut parts: Vec<(Self, NonZeroU32)>) -> Result<Self, ProfileError> {
        let deal = Deal::new(parts.iter().map(|part| part.1)).ok_or(ProfileError::Mix)?;
        if parts.len() == 1 {
            return Ok(parts.remove(0).0);
        } else if !parts.iter().map(|(part, _)| part.cipher.to_lowercase()).all_unique() {
            return Err(ProfileError::Mix);
        }
        let weighted = |(part, weight): &(Self, NonZeroU32)| match weight.get() {
            1 => part.cipher.clone(),
            _ => format!("{}={weight}", part.cipher),
        };
        let profiles = || parts.iter().map(|(part, _)| part);
        let kinds = profiles().enumerate().flat_map(|(class, part)| {
            part.kinds.iter().map(move |kind| CoreKind {
                name: format!("{}:{}", part.cipher, kind.name),
                class,
                ..kind.clone()
            })
        });
        let mut mix = Self {
            name: profiles().map(|part| &part.name).unique().join(" and "),
            cipher: parts.iter().map(weighted).join(","),
            static_watts: profiles().try_fold(0.0, |most, part| Some(part.static_watts?.max(most))),
            area_unit: parts[0].0.area_unit.clone(),
            link: profiles().find_map(|part| part.link.clone()),
            kinds: kinds.collect(),
            deal,
            ciphers: profiles().map(|part| part.cipher.clone()).collect(),
        };
        mix.schedule_on_host();
        Ok(mix)
    }

    /// Whether it has the cores of several ciphers.
    pub fn is_mix(&self) -> bool {
        self.ciphers.len() > 1
    }

    /// The cipher of each class of kinds.
    pub fn ciphers(&self) -> &[String] {
        &self.ciphers
    }

    /// Which of those ciphers each flow uses.
    pub fn deal(&self) -> &Deal {
        &self.deal
    }

    /// The places of one class's kinds, smallest first.
    pub(crate) fn kinds_of(&self, class: usize) -> std::ops::Range<usize> {
        let end = |class| self.kinds.partition_point(|kind| kind.class < class);
        end(class)..end(class + 1)
    }

    /// One class on a card of its own.
    pub(crate) fn part(&self, class: usize) -> Self {
        let own = self.kinds[self.kinds_of(class)].iter();
        Self {
            cipher: self.ciphers[class].clone(),
            kinds: own.map(|kind| CoreKind { class: 0, ..kind.clone() }).collect(),
            deal: Deal::default(),
            ciphers: self.ciphers[class..=class].into(),
            ..self.clone()
        }
    }

    /// For each cipher, that of its largest kind.
    pub fn tariffs(&self) -> Vec<Tariff> {
        let largest = |class| Tariff::of(&self.kinds[self.kinds_of(class).end - 1]);
        (0..self.ciphers.len()).map(largest).collect()
    }
}
