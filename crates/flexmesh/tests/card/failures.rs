use flexmesh::{Cipher, Completion, Error, Runtime};
use flexmesh_emulator::{Fault, Tampering};

use crate::{mixed_sizes, seal_all, with_faults};

fn failures(done: &[Completion]) -> usize {
    let errors = done.iter().filter_map(|done| done.result.as_ref().err());
    errors.inspect(|&&error| assert_eq!(error, Error::CardFailed)).count()
}

#[tokio::test(start_paused = true)]
async fn each_request_ends_once_under_each_fault_and_later_ones_work() {
    for (fault, fails_some, resets) in [
        (Fault::Stalls(50), false, 0),
        (Fault::LoseInterrupts, false, 0),
        (Fault::ReadError(30), true, 0),
        (Fault::WriteError(30), true, 0),
        (Fault::Freeze, true, 1),
        (Fault::Completion(Tampering::Lose), true, 1),
        (Fault::Completion(Tampering::Flip(40)), true, 1),
        (Fault::Completion(Tampering::Invent), true, 1),
    ] {
        let (runtime, channel, faults) = with_faults(Runtime::builder());
        faults.send(fault).unwrap();
        let failed =
            failures(&seal_all(&runtime, &channel, Cipher::RoccaS, &mixed_sizes(1500)).await);
        assert!((failed > 0) == fails_some && failed < 1100, "{fault:?}: {failed}");
        assert_eq!(
            failures(&seal_all(&runtime, &channel, Cipher::RoccaS, &mixed_sizes(50)).await),
            0
        );
        let card = runtime.stats().card.unwrap();
        assert_eq!(
            (card.resets, card.is_lost, card.failure.is_some()),
            (resets, false, resets > 0)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn lost_card_fails_what_it_had_and_the_cpu_carries_on_only_if_asked() {
    for carries_on in [false, true] {
        let (runtime, channel, faults) = with_faults(Runtime::builder().cpu_fallback(carries_on));
        faults.send(Fault::Unplug).unwrap();
        let done = seal_all(&runtime, &channel, Cipher::RoccaS, &mixed_sizes(1500)).await;
        let had = done.iter().filter(|done| done.service.core.is_some());
        assert!(had.clone().all(|done| done.result.is_err()));
        assert_eq!(failures(&done), if carries_on { had.count() } else { 1500 });
        assert!(failures(&done) > 0 && runtime.stats().card.unwrap().is_lost);

        let later = seal_all(&runtime, &channel, Cipher::RoccaS, &[100]).await;
        assert_eq!(later[0].result.is_ok(), carries_on);
        runtime.shutdown().await;
    }
}
