use std::io;

use flexmesh_cipher::KeyLengthError;
use flexmesh_device::{BusError, CoreIdentity};
use flexmesh_scheduler::ConfigError;

use crate::{Cipher, CoreKind, Purpose};

/// Why one request failed. Other requests are not affected, and its buffer has been wiped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The message was altered or cut, or belongs to another key, header or associated data.
    #[error("the message is not authentic")]
    NotAuthentic,
    /// The channel has sealed all that its cipher allows under one key.
    #[error("the channel has reached its usage limit; make a new one and send the peer its header")]
    UsageLimit,
    /// The message and its associated data are longer than [`Request::MAX_LEN`](crate::Request::MAX_LEN).
    #[error("the message is longer than 1 GiB")]
    TooLong,
    /// An explicit nonce or an IV does not have [`Cipher::nonce_len`] bytes.
    #[error("the nonce does not have the cipher's length")]
    NonceLength,
    /// A message in CBC or ECB is not a multiple of [`Cipher::block_len`] long.
    #[error("the message is not whole blocks of 16 bytes")]
    PartialBlock,
    /// A [`Length::Bits`](crate::mobile::Length::Bits) does not end in the message's last byte.
    #[error("the length in bits does not end in the message's last byte")]
    BitLength,
    /// A PDCP packet to protect is shorter than its header is said to be.
    #[error("the packet is shorter than its header")]
    ShorterThanHeader,
    /// A [`Sender`](crate::mobile::Sender) has already sent this COUNT, or a higher one.
    #[error("COUNT is not above all that the bearer has sent")]
    CountReused,
    /// A [`Sender`](crate::mobile::Sender) has sent the highest COUNT.
    #[error("the bearer has used up COUNT, and needs a new key")]
    CountExhausted,
    /// Its tenant already had as many requests waiting as [`Quota::queue_limit`](crate::Quota::queue_limit) allows.
    #[error("the tenant's queue is full")]
    QueueFull,
    /// The worker panicked while it had this request.
    #[error("the worker panicked")]
    WorkerPanicked,
    /// The card failed while it had this request, or has been lost. [`Stats::card`](crate::Stats::card)
    /// has the cause. The request is never retried, since the card may have used its nonce.
    #[error("the card failed")]
    CardFailed,
    /// The request came after [`Runtime::shutdown`](crate::Runtime::shutdown).
    #[error("the runtime has shut down")]
    ShutDown,
}

/// Why a runtime or a key could not be set up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The policy does not suit the cores.
    #[error(transparent)]
    Scheduling(#[from] ConfigError),
    /// A rank or eligibility function was given to a policy that has no use for it.
    #[error("rank and eligibility functions need the priority policy")]
    NotPriority,
    /// There are more cores than [`Builder::MAX_CORES`](crate::Builder::MAX_CORES).
    #[error("there may be at most {} cores", crate::Builder::MAX_CORES)]
    TooManyCores,
    /// `FLEXMESH_BACKEND` has this value.
    #[error("FLEXMESH_BACKEND is `{0}`; it may be cpu, rtl or vfio")]
    UnknownBackend(String),
    /// This build has no emulator.
    #[error(
        "the rtl back end is not in this build: install Verilator 5, and build with `--features rtl`"
    )]
    NoEmulator,
    /// The `vfio` back end was given no device.
    #[error("the vfio back end needs a device: a PCI address, or the socket of `flexmesh emulate`")]
    NoDevice,
    /// The card could not be opened.
    #[error("{0}")]
    Card(BusError),
    /// This kind of core was listed for a back end without a card.
    #[error("{0} is a core of a card, and the cpu back end has none")]
    NoCard(CoreKind),
    /// No card has cores for this cipher.
    #[error("there is no hardware core for {0}")]
    NoCoreCipher(Cipher),
    /// A new list of cores names a cipher that the runtime was not built with.
    #[error("the runtime was built without cores for {0}")]
    OtherCipher(Cipher),
    /// There is no cipher or kind of core of this name.
    #[error("unknown {what} `{name}`: there are {}", known.join(", "))]
    UnknownName {
        /// What it should have named.
        what: &'static str,
        /// The name.
        name: String,
        /// The names that there are.
        known: &'static [&'static str],
    },
    /// This cipher's cores do not come in this size.
    #[error("there is no {0} core; the sizes are {sizes:?}", sizes = .0.cipher.sizes())]
    NoSuchSize(CoreIdentity),
    /// The card lacks a core that was asked for.
    #[error("the card has no {wanted}; it holds [{}]", held.iter().map(|core| core.to_string()).collect::<Vec<_>>().join(", "))]
    NoSuchCore {
        /// What was asked for.
        wanted: String,
        /// What it has.
        held: Vec<CoreIdentity>,
    },
    /// The card was asked to schedule, and cannot.
    #[error(
        "scheduling on the card needs a card with a scheduler, cores of one cipher, no CPU core, and no rank or eligibility function"
    )]
    CannotScheduleOnCard,
    /// The orchestrator's settings do not suit the cores.
    #[error(transparent)]
    Adaptation(#[from] flexmesh_model::AdaptationError),
    /// The orchestrator's profile does not suit the cores.
    #[error("the profile does not suit the cores: {0}")]
    Profile(String),
    /// The orchestrator has the cores and the policy in hand.
    #[error("the orchestrator is in charge of the cores and the policy")]
    Adapting,
    /// Only a simulated card can be stepped.
    #[error("stepping needs a simulated card")]
    NotSimulated,
    /// The key does not suit the cipher.
    #[error("{}", KeyLengthError { cipher: *cipher, given: *given })]
    KeyLength {
        /// The cipher.
        cipher: Cipher,
        /// The key's length.
        given: usize,
    },
    /// The cipher does another job than the one asked of it.
    #[error("{cipher} is not {}", match wanted {
        Purpose::Authenticated => "an authenticated cipher: it does not give both secrecy and integrity",
        Purpose::Ciphering => "a ciphering algorithm, nea0 to nea3",
        Purpose::Integrity => "an integrity algorithm, nia0 to nia3",
        Purpose::Unauthenticated => "AES or SM4 in CBC or ECB",
    })]
    WrongPurpose {
        /// The cipher.
        cipher: Cipher,
        /// The job.
        wanted: Purpose,
    },
    /// BEARER has five bits.
    #[error("BEARER may be 0 to 31, not {0}")]
    Bearer(u8),
    /// These bytes are no channel header.
    #[error("a channel header has {len} bytes, not {0}", len = crate::Header::LEN)]
    HeaderLength(usize),
    /// The header comes from a later release.
    #[error("the channel header has version {0}, which this release cannot open")]
    HeaderVersion(u8),
    /// The system gave no random salt.
    #[error("no randomness for the channel's salt: {0}")]
    Randomness(io::Error),
    /// The system gave no thread.
    #[error("cannot start a worker: {0}")]
    Thread(io::Error),
    /// The runtime has shut down.
    #[error("the runtime has shut down")]
    ShutDown,
}
