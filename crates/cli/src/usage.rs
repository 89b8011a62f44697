use std::{fmt::Display, str::FromStr};

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Options that make no sense together or with the profile. The exit status is 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongUsage(String);

pub fn wrong_usage(cause: impl Display) -> anyhow::Error {
    WrongUsage(cause.to_string()).into()
}

/// Parses a library's enum, and lists its names in the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr + Clone + Send + Sync + 'static,
    T::Err: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}
