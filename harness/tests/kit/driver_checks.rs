//! Each check of `check-driver` fails for the fault that it is there to find.

use jeeflow_reference::spi::async_trait;
use jeeflow_tck::{
    Result,
    database::{Address, Kind, Server, Spec},
    operations::{Answer, Call, Outcome},
    protocol::{Finding, check_driver},
    target::{InProcess, Profile, Session, Stack},
};
use rstest::rstest;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    RepositoryOnly,
    NoVersion,
    OffsetInSeconds,
    MisspeltCapability,
    NoOperations,
    NumbersAsText,
    AsciiOnly,
    RoundsIds,
    OwnDatabase,
    ResetsOnce,
    RepositorySwallowsErrors,
    ErrorsAsCrashes,
    AnswersAnything,
}

/// The reference, behind a driver with one flaw.
struct Flawed(Flaw);

struct FlawedSession {
    flaw: Flaw,
    reference: Box<dyn Session>,
    was_reset: bool,
}

#[async_trait]
impl Stack for Flawed {
    async fn describe(&self, address: &Address) -> Result<Profile> {
        let mut profile = InProcess::reference().describe(address).await?;
        let capabilities = profile.capabilities.as_mut().unwrap();
        match self.0 {
            Flaw::NoVersion => profile.version.clear(),
            Flaw::OffsetInSeconds => profile.utc_offset_minutes *= 60,
            Flaw::MisspeltCapability => capabilities.extend(["repo.saveTsak".to_owned()]),
            Flaw::NoOperations => capabilities.clear(),
            Flaw::RepositoryOnly | Flaw::RepositorySwallowsErrors => {
                capabilities.retain(|name| name.starts_with("repo."));
            }
            _ => {}
        }
        Ok(profile)
    }

    async fn open(&self) -> Result<Box<dyn Session>> {
        let reference = InProcess::reference().open().await?;
        Ok(Box::new(FlawedSession { flaw: self.0, reference, was_reset: false }))
    }
}

#[async_trait]
impl Session for FlawedSession {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        let mut call = call.clone();
        let nothing = Outcome::Value(Value::Null);
        if call.op == "host.reset" {
            if std::mem::replace(&mut self.was_reset, true) && self.flaw == Flaw::ResetsOnce {
                return Ok(nothing.into());
            }
            if self.flaw == Flaw::OwnDatabase {
                call.args["database"] = json!({"kind": "memory"});
            }
        }
        let outcome = self.reference.call(&call).await.map(|answer| answer.outcome);
        let rewritten = |value: Value, from: &str, to: &str| {
            Outcome::Value(value.to_string().replace(from, to).parse().unwrap())
        };
        let outcome = match (self.flaw, outcome) {
            (Flaw::NumbersAsText, Ok(Outcome::Value(it))) => rewritten(it, ":1,", r#":"1","#),
            (Flaw::AsciiOnly, Ok(Outcome::Value(it))) => rewritten(it, "请假", "??"),
            (Flaw::RoundsIds, Ok(Outcome::Value(it))) => rewritten(it, "387905", "387904"),
            (Flaw::ErrorsAsCrashes, Ok(Outcome::Error(text))) => Outcome::Crash(text),
            (Flaw::RepositorySwallowsErrors, Ok(Outcome::Error(_))) => nothing,
            (Flaw::AnswersAnything, Err(_)) => nothing,
            (_, outcome) => outcome?,
        };
        Ok(outcome.into())
    }
}

async fn findings(flaw: Flaw, kind: Kind) -> Vec<Finding> {
    let server = Server::start(&Spec::embedded(kind), None).await.unwrap();
    let mut scratch = server.scratch(None).await.unwrap();
    check_driver(&Flawed(flaw), &mut scratch).await.unwrap().unwrap()
}

#[rstest]
#[tokio::test]
async fn a_sound_driver_passes_every_check(#[values(Flaw::None, Flaw::RepositoryOnly)] flaw: Flaw) {
    let findings = findings(flaw, Kind::Sqlite).await;
    assert_eq!(findings.len(), 9);
    assert!(findings.iter().all(|finding| finding.shortfall.is_none()), "{findings:#?}");
}

#[rstest]
#[case(Flaw::NoVersion, Kind::Memory, "hello describes the stack")]
#[case(Flaw::OffsetInSeconds, Kind::Memory, "hello describes the stack")]
#[case(Flaw::MisspeltCapability, Kind::Memory, "capabilities have known names")]
#[case(Flaw::NoOperations, Kind::Memory, "capabilities have known names")]
#[case(Flaw::NumbersAsText, Kind::Memory, "values keep their types")]
#[case(Flaw::AsciiOnly, Kind::Memory, "Chinese text survives")]
#[case(Flaw::RoundsIds, Kind::Memory, "big ids survive")]
#[case(Flaw::OwnDatabase, Kind::Sqlite, "rows go to the given database")]
#[case(Flaw::ResetsOnce, Kind::Memory, "a reset isolates cases")]
#[case(Flaw::RepositorySwallowsErrors, Kind::Sqlite, "errors are reported")]
#[case(Flaw::ErrorsAsCrashes, Kind::Memory, "errors are reported")]
#[case(Flaw::AnswersAnything, Kind::Memory, "an unknown operation is `broken`")]
#[tokio::test]
async fn a_flaw_fails_its_check_alone(#[case] flaw: Flaw, #[case] kind: Kind, #[case] check: &str) {
    let findings = findings(flaw, kind).await;
    let failed: Vec<_> = findings.iter().filter(|it| it.is_fault()).map(|it| it.check).collect();
    assert_eq!(failed, [check], "{findings:#?}");
}
