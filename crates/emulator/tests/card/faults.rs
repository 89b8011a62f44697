use flexmesh_cipher::Cipher;
use flexmesh_device::{
    Error,
    interface::{CoreCipher::RoccaS, Status},
};
use flexmesh_emulator::{Fault, Tampering};

use crate::host::{Host, Jobs, cores};

fn start() -> (Host, Jobs) {
    let (mut host, mut jobs) = (Host::new(&cores(RoccaS, "M,L")), Jobs::new(Cipher::RoccaS, 4));
    host.serve_all(jobs.mixed(10));
    (host, jobs)
}

#[test]
fn stalls_and_lost_interrupts_only_cost_time() {
    let time_with = |fault: Option<Fault>| {
        let (mut host, mut jobs) = start();
        host.uses_interrupts = true;
        fault.into_iter().for_each(|fault| host.faults.send(fault).unwrap());
        host.serve_all(jobs.mixed(300));
        host.now()
    };
    for fault in [Fault::Stalls(30), Fault::Stalls(90), Fault::LoseInterrupts] {
        assert!(time_with(Some(fault)) > time_with(None), "{fault:?}");
    }
}

#[test]
fn dma_error_fails_only_the_requests_of_its_burst() {
    for (fault, failures) in [
        (Fault::ReadError(0), 16 - 10),
        (Fault::ReadError(20), 1),
        (Fault::WriteError(0), 1),
        (Fault::WriteError(31), 1),
    ] {
        let (mut host, mut jobs) = start();
        host.faults.send(fault).unwrap();
        let ended = host.serve((0..40).map(|_| jobs.open(5, 2000, false)).collect());
        let count =
            |status| ended.iter().filter(|(_, ending)| ending.status == Some(status)).count();
        assert_eq!((count(Status::DmaError), count(Status::Done)), (failures, 40 - failures));
        for (job, _) in ended.iter().filter(|(job, ending)| !job.check(*ending)) {
            assert!(!host.pool_holds(&job.after.0) && !host.pool_holds(&job.after.0[1600..]));
        }
        host.serve_all(jobs.mixed(20));
        assert!(host.errors.is_empty());
    }
}

#[test]
fn misbehaving_card_is_reset_and_later_requests_work() {
    let is_stuck: fn(&Error) -> bool = |error| matches!(error, Error::Stuck(_));
    let is_corrupt: fn(&Error) -> bool = |error| matches!(error, Error::Corrupt);
    let is_unknown: fn(&Error) -> bool = |error| matches!(error, Error::NotOutstanding(_));
    for (fault, is_expected) in [
        (Fault::Freeze, is_stuck),
        (Fault::Completion(Tampering::Lose), is_stuck),
        (Fault::Completion(Tampering::Flip(255)), is_stuck),
        (Fault::Completion(Tampering::Flip(0)), is_corrupt),
        (Fault::Completion(Tampering::Flip(33)), is_corrupt),
        (Fault::Completion(Tampering::Repeat), is_unknown),
        (Fault::Completion(Tampering::Invent), is_unknown),
    ] {
        let (mut host, mut jobs) = start();
        host.faults.send(fault).unwrap();
        let ended = host.serve((0..50).map(|_| jobs.open(0, 100, true)).collect());
        assert!(
            matches!(&host.errors[..], [error] if is_expected(error)),
            "{fault:?}: {:?}",
            host.errors
        );
        assert!(
            ended
                .iter()
                .all(|(job, ending)| ending.status.is_none() && !host.pool_holds(&job.after.0))
        );
        host.serve_all(jobs.mixed(50));
    }
}

#[test]
fn pool_is_not_used_again_while_the_card_cannot_be_reset() {
    let (mut host, mut jobs) = start();
    host.faults.send(Fault::Unplug).unwrap();
    assert!(host.driver.submit(jobs.seal(0, 10), Some(0)).is_ok());
    let mut ended = 0;
    while host.driver.poll(|_, _| ended += 1).is_ok() {
        host.driver.wait(flexmesh_types::Nanos(u64::MAX));
    }
    assert_eq!(ended, 1);
    assert!(matches!(host.driver.reset(), Err(Error::NotReady)));
    assert!(host.driver.submit(jobs.seal(0, 10), Some(0)).is_err());
}
