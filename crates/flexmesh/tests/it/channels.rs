use std::collections::HashSet;

use flexmesh::{Buffer, Cipher, Error, Header, Opener, Purpose, Runtime, SetupError};
use futures_util::{StreamExt, future, stream};

use crate::{KEY, ciphers, workers};

#[tokio::test(start_paused = true)]
async fn peer_opens_every_cipher_and_size_inline_and_on_workers() {
    let (here, there) = (Runtime::new().unwrap(), workers());
    for cipher in ciphers(Purpose::Authenticated) {
        let channel = here.channel(cipher, &KEY).unwrap();
        let peer = there
            .opener(cipher, &KEY, channel.header().as_bytes()[..].try_into().unwrap())
            .unwrap();
        for (len, associated_len) in
            [(0, 0), (1, 5), (1500, 0), (64, 3 * Buffer::HEADROOM), (2_000_000, 13)]
        {
            let (message, associated) =
                (Vec::from_iter((0..len).map(|byte| byte as u8)), vec![3; associated_len]);
            let sealed = channel.seal(here.buffer(&message), &associated).await.unwrap();
            assert_eq!(sealed.len(), len + channel.overhead());
            assert!(*peer.open(there.buffer(&sealed), &associated).await.unwrap() == message);
            assert!(*channel.open(sealed, &associated).await.unwrap() == message);
        }
    }
}

#[test]
fn ciphers_that_do_half_the_job_cannot_seal() {
    let runtime = Runtime::new().unwrap();
    let header = runtime.channel(Cipher::RoccaS, &KEY).unwrap().header();
    for cipher in [Purpose::Ciphering, Purpose::Integrity, Purpose::Unauthenticated]
        .into_iter()
        .flat_map(ciphers)
    {
        for error in [
            runtime.channel(cipher, &KEY).err(),
            runtime.opener(cipher, &KEY, header).err(),
            runtime.explicit_key(cipher, &KEY[..16]).err(),
        ] {
            assert!(matches!(error, Some(SetupError::WrongPurpose { .. })), "{cipher}");
        }
    }
}

/// Sealed by another implementation of docs/library.md: Python's `cryptography` package.
#[tokio::test(start_paused = true)]
async fn first_format_version_opens() {
    let runtime = Runtime::new().unwrap();
    let header = Header::try_from(&Vec::from_iter(1..=33)[..]).unwrap();
    let sealed =
        hex::decode("0000000000000102c661b88f16dacf9cbf5adb0131f5023552c78b101698").unwrap();
    assert_eq!(Opener::sequence_of(&sealed), Some(258));
    let opener = runtime.opener(Cipher::Aes256Gcm, &KEY, header).unwrap();
    assert_eq!(*opener.open(runtime.buffer(&sealed), b"associated").await.unwrap(), *b"stored");
}

/// The names are part of the key derivation, so stored messages depend on them.
#[test]
fn cipher_names_stay() {
    for name in
        ["rocca-s", "aes-128-gcm", "aes-256-gcm", "chacha20-poly1305", "aegis-256", "ascon-aead128"]
    {
        assert_eq!(name.parse::<Cipher>().unwrap().to_string(), name);
    }
}

#[tokio::test(start_paused = true)]
async fn one_key_loaded_many_times_never_repeats_a_keystream() {
    let runtime = Runtime::new().unwrap();
    let mut keystreams = HashSet::new();
    for _ in 0..10 {
        let channel = runtime.channel(Cipher::Aes128Gcm, &KEY).unwrap();
        for channel in [channel.clone(), channel] {
            let sealed = channel.seal(runtime.buffer(&[0; 16]), b"").await.unwrap();
            assert!(keystreams.insert(sealed[8..24].to_vec()));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn any_flipped_bit_cut_or_other_context_is_refused() {
    let runtime = workers();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let sealed = channel.seal(runtime.buffer(b"secret"), b"context").await.unwrap().to_vec();
    let flipped = (0..sealed.len()).map(|place| {
        let mut forged = sealed.clone();
        forged[place] ^= 1;
        forged
    });
    let forgeries = flipped.chain((0..sealed.len()).map(|len| sealed[..len].to_vec()));
    let messages = forgeries.flat_map(|forged| [forged, sealed.clone()]);
    let results = channel
        .open_stream(stream::iter(messages.map(|bytes| (runtime.buffer(&bytes), b"context"))));
    let errors: Vec<_> = results.map(Result::err).collect().await;
    assert_eq!(errors, [Some(Error::NotAuthentic), None].repeat(2 * sealed.len()));

    let other = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    for (opener, associated) in [(&channel, b"another"), (&other, b"context")] {
        assert_eq!(
            opener.open(runtime.buffer(&sealed), associated).await.err(),
            Some(Error::NotAuthentic)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn streams_keep_their_order_across_cores_and_pauses() {
    let runtime = workers();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let message = |number: usize| number.to_be_bytes().repeat([1, 900, 2, 30][number % 4]);
    let input = stream::iter(0..5000).then(async |number| {
        if number % 700 == 0 {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
        (runtime.buffer(&message(number)), b"")
    });
    let sealed = channel.seal_stream(input).map(|sealed| (sealed.unwrap(), b""));
    let opened: Vec<_> =
        channel.open_stream(sealed).map(|opened| opened.unwrap().to_vec()).collect().await;
    assert!(opened.into_iter().eq((0..5000).map(message)));
}

#[tokio::test(start_paused = true)]
async fn explicit_nonces_give_the_published_answers() {
    let runtime = workers();
    for cipher in ciphers(Purpose::Authenticated) {
        for vector in cipher.known_answers().vectors {
            let key = runtime.explicit_key(cipher, &vector.key).unwrap();
            let seal = |nonce| {
                runtime.run(key.seal_with_explicit_nonce(
                    nonce,
                    runtime.buffer(&vector.plaintext),
                    &vector.ad,
                ))
            };
            assert_eq!(
                *seal(&vector.nonce).await.unwrap(),
                [&vector.ciphertext[..], &vector.tag].concat()
            );
            assert_eq!(seal(&vector.nonce[1..]).await.err(), Some(Error::NonceLength));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn small_seals_run_inline_and_still_let_other_tasks_in() {
    // Above the default, so that this holds on a CPU without AES instructions too.
    let runtime = Runtime::builder().inline_limit("50us".parse().unwrap()).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let other = tokio::spawn(future::ready(()));
    for _ in 0..1000 {
        channel.seal(runtime.buffer(&[0; 64]), b"").await.unwrap();
    }
    assert!(other.is_finished());
    channel.seal(runtime.buffer(&vec![0; 10_000_000]), b"").await.unwrap();
    let stats = runtime.stats();
    assert_eq!(
        (stats.inline, stats.finished, stats.rank_bins[15], stats.rank_bins[0]),
        (1000, 1001, 1000, 1)
    );
}

#[test]
fn unusable_keys_and_headers_are_named() {
    let runtime = Runtime::new().unwrap();
    assert!(matches!(
        runtime.channel(Cipher::RoccaS, &[0; 31]),
        Err(SetupError::KeyLength { given: 31, .. })
    ));
    assert!(matches!(
        runtime.explicit_key(Cipher::Aes128Gcm, &KEY),
        Err(SetupError::KeyLength { given: 32, .. })
    ));
    assert!(matches!(Header::try_from(&[1; 5][..]), Err(SetupError::HeaderLength(5))));
    assert!(matches!(Header::try_from(&[2; 33][..]), Err(SetupError::HeaderVersion(2))));
}

#[test]
fn recycled_buffer_shows_nothing_of_its_last_owner() {
    let runtime = Runtime::new().unwrap();
    let secret = runtime.buffer(&[0xaa; 1000]);
    let place = secret.as_ptr();
    drop(secret);
    let mut next = runtime.empty_buffer(1000);
    next.resize(1000);
    assert_eq!((next.as_ptr(), &next[..]), (place, &[0; 1000][..]));
}
