use flexmesh::{
    Cipher, Error, Order, Purpose, Request, Runtime, SetupError,
    mobile::{Bearer, Length, Link, PdcpKeys},
};

use crate::{ciphers, workers};

fn bearer() -> Bearer {
    Bearer::new(3, Link::Downlink).unwrap()
}

fn pdcp(runtime: &Runtime, nea: Cipher, nia: Cipher) -> PdcpKeys {
    PdcpKeys::new(
        &runtime.ciphering_key(nea, &[1; 16]).unwrap(),
        &runtime.integrity_key(nia, &[2; 16]).unwrap(),
    )
}

fn serve(
    runtime: &Runtime,
    burst: impl IntoIterator<Item = Request>,
) -> Vec<Result<Vec<u8>, Error>> {
    let mut burst: Vec<_> =
        burst.into_iter().zip(0..).map(|(request, token)| request.with_token(token)).collect();
    let mut done = Vec::new();
    runtime.queue(burst.len(), Order::Any).serve_blocking(&mut burst, &mut done);
    done.sort_by_key(|completion| completion.token);
    done.into_iter().map(|completion| completion.result.map(|buffer| buffer.to_vec())).collect()
}

/// 3GPP TS 33.401, annex C.2, test set 1.
#[tokio::test(start_paused = true)]
async fn mac_of_58_bits_is_the_published_one() {
    let runtime = workers();
    let key = hex::decode("2bd6459f82c5b300952c49104881ff48").unwrap();
    let key = runtime.integrity_key(Cipher::Nia2, &key).unwrap();
    let (bearer, message) = (Bearer::new(24, Link::Uplink).unwrap(), b"324bc98@");
    let sign = |bits| key.sign(bearer, 0x38a6_f056, runtime.buffer(message), Length::Bits(bits));
    let signed = sign(58).await.unwrap();
    assert_eq!(hex::encode(&signed), "3332346263393840118c6eb8");
    let verify =
        |bits| key.verify(bearer, 0x38a6_f056, runtime.buffer(&signed), Length::Bits(bits));
    assert_eq!(*verify(58).await.unwrap(), *message);
    assert_eq!(verify(59).await.err(), Some(Error::NotAuthentic));
    for bits in [0, 56, 65, u64::MAX] {
        assert_eq!(sign(bits).await.err(), Some(Error::BitLength));
    }
}

#[tokio::test(start_paused = true)]
async fn pair_is_integrity_and_then_ciphering_after_the_header() {
    for runtime in [Runtime::new().unwrap(), workers()] {
        let channel = runtime.channel(Cipher::RoccaS, &crate::KEY).unwrap();
        let (mut burst, mut expected) = (Vec::new(), Vec::new());
        for (nea, nia) in ciphers(Purpose::Ciphering)
            .flat_map(|nea| ciphers(Purpose::Integrity).map(move |nia| (nea, nia)))
        {
            let ciphering = runtime.ciphering_key(nea, &[1; 16]).unwrap();
            let integrity = runtime.integrity_key(nia, &[2; 16]).unwrap();
            let keys = PdcpKeys::new(&ciphering, &integrity);
            for (count, (header_len, len)) in (0..).zip([(0, 0), (2, 2), (3, 61), (4, 1500)]) {
                let packet = Vec::from_iter((0..len).map(|byte| byte as u8));
                let signed = integrity
                    .sign(bearer(), count, runtime.buffer(&packet), Length::Whole)
                    .await
                    .unwrap();
                let (header, rest) = signed.split_at(header_len);
                let rest = ciphering
                    .cipher(bearer(), count, runtime.buffer(rest), Length::Whole)
                    .await
                    .unwrap();
                let protected = [header, &rest].concat();
                let sealed = channel.seal(runtime.buffer(&packet), b"").await.unwrap();
                burst.extend([
                    keys.sender(bearer()).protect_request(
                        count,
                        runtime.buffer(&packet),
                        header_len,
                    ),
                    keys.unprotect_request(bearer(), count, runtime.buffer(&protected), header_len),
                    channel.open_request(sealed, b""),
                ]);
                expected.extend([Ok(protected), Ok(packet.clone()), Ok(packet)]);
            }
        }
        assert_eq!(serve(&runtime, burst), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn altered_or_cut_packet_releases_nothing() {
    let runtime = workers();
    for nia in [Cipher::Nia1, Cipher::Nia2, Cipher::Nia3] {
        let keys = pdcp(&runtime, Cipher::Nea2, nia);
        let sent = keys.sender(bearer()).protect(7, runtime.buffer(&[5; 20]), 2).await.unwrap();
        let unprotect = |count, packet: &[u8]| {
            keys.unprotect_request(bearer(), count, runtime.buffer(packet), 2)
        };
        let mut burst = vec![unprotect(8, &sent)];
        for at in 0..sent.len() {
            let mut altered = sent.to_vec();
            altered[at] ^= 1;
            burst.extend([unprotect(7, &altered), unprotect(7, &sent[..at])]);
        }
        assert!(serve(&runtime, burst).iter().all(|result| *result == Err(Error::NotAuthentic)));
        assert_eq!(*keys.unprotect(bearer(), 7, sent, 2).await.unwrap(), [5; 20]);
        let short = keys.sender(bearer()).protect(8, runtime.buffer(&[5]), 2).await;
        assert_eq!(short.err(), Some(Error::ShorterThanHeader));
    }
}

#[tokio::test(start_paused = true)]
async fn senders_of_one_key_and_bearer_neither_reuse_nor_wrap_count() {
    let runtime = Runtime::new().unwrap();
    let ciphering = runtime.ciphering_key(Cipher::Nea1, &[1; 16]).unwrap();
    let keys = PdcpKeys::new(&ciphering, &runtime.integrity_key(Cipher::Nia1, &[2; 16]).unwrap());
    let protect =
        async |count| keys.sender(bearer()).protect(count, runtime.buffer(b"data"), 2).await.err();
    let cipher = async |bearer, count| {
        ciphering.sender(bearer).cipher(count, runtime.buffer(b"data"), Length::Whole).await.err()
    };
    assert_eq!(protect(5).await, None);
    assert_eq!(keys.sender(bearer()).next_count(), Some(6));
    assert_eq!(
        [protect(5).await, protect(4).await, cipher(bearer(), 5).await],
        [Some(Error::CountReused); 3]
    );
    assert_eq!(protect(u32::MAX).await, None);
    assert_eq!([protect(0).await, protect(u32::MAX).await], [Some(Error::CountExhausted); 2]);
    assert_eq!(keys.sender(bearer()).next_count(), None);
    for (number, link) in [(3, Link::Uplink), (31, Link::Downlink)] {
        assert_eq!(cipher(Bearer::new(number, link).unwrap(), 0).await, None);
    }
}

#[test]
fn wrong_algorithm_key_or_bearer_is_refused() {
    let runtime = Runtime::new().unwrap();
    for error in [
        runtime.ciphering_key(Cipher::Nia2, &[0; 16]).err(),
        runtime.integrity_key(Cipher::Aes128Gcm, &[0; 16]).err(),
    ] {
        assert!(matches!(error, Some(SetupError::WrongPurpose { .. })));
    }
    assert!(matches!(
        runtime.ciphering_key(Cipher::Nea2, &[0; 32]),
        Err(SetupError::KeyLength { .. })
    ));
    assert!(matches!(Bearer::new(32, Link::Uplink), Err(SetupError::Bearer(32))));
}
