//! A thread that owns what a run must remove from a server: its container or its databases.
//!
//! Creating either cannot be cancelled safely, because the server goes on without us. The thread
//! finishes what it began and cleans up, whatever becomes of the caller's futures and runtime.

use std::{sync::mpsc as blocking, time::Duration};

use tokio::sync::{mpsc, oneshot};

use super::{Address, Spec, catalog::Catalog, connection::Connection, login::Login};
use crate::{Error, Result};

const CLEANUP_LIMIT: Duration = Duration::from_secs(90);

type Reply<T> = oneshot::Sender<Result<T>>;

enum Request {
    Create(Reply<Address>),
    Check(Reply<()>),
    Stop,
}

/// Dropping it blocks until the thread has cleaned up.
pub(super) struct Keeper {
    desk: Desk,
    cleaned: Option<blocking::Receiver<Result<()>>>,
}

/// Where the keeper takes requests.
#[derive(Clone)]
pub(super) struct Desk(mpsc::UnboundedSender<Request>);

impl Keeper {
    /// Returns once a login works.
    pub async fn start(spec: &Spec) -> Result<(Self, Login)> {
        let (desk, requests) = mpsc::unbounded_channel();
        let (ready, login) = oneshot::channel();
        let (report, cleaned) = blocking::channel();
        let spec = spec.clone();
        let failed = |error| Error::Breakdown(format!("cannot start a thread: {error}"));
        let work = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            // The runtime outlives the report, since dropping it waits for name look-ups.
            let _ = report.send(match &runtime {
                Ok(runtime) => runtime.block_on(keep(spec, ready, requests)),
                Err(error) => Err(Error::Breakdown(error.to_string())),
            });
        };
        std::thread::Builder::new().name("database keeper".into()).spawn(work).map_err(failed)?;
        let keeper = Self { desk: Desk(desk), cleaned: Some(cleaned) };
        Ok((keeper, login.await.map_err(|_| shut_down())??))
    }

    pub fn desk(&self) -> Desk {
        self.desk.clone()
    }

    /// Blocks until everything is removed.
    pub fn stop(&mut self) -> Result<()> {
        let Some(cleaned) = self.cleaned.take() else { return Ok(()) };
        let _ = self.desk.0.send(Request::Stop);
        cleaned.recv_timeout(CLEANUP_LIMIT).map_err(|_| {
            Error::Breakdown(
                "cleaning up did not finish. Remove any container labelled jeeflow-tck, and any \
                 database named jeeflow_tck_*, that no other run is using"
                    .to_owned(),
            )
        })?
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Err(error) = self.stop() {
            tracing::warn!("{error}");
        }
    }
}

impl Desk {
    pub async fn create(&self) -> Result<Address> {
        self.ask(Request::Create).await
    }

    pub async fn check(&self) -> Result<()> {
        self.ask(Request::Check).await
    }

    async fn ask<T>(&self, request: fn(Reply<T>) -> Request) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.0.send(request(reply)).map_err(|_| shut_down())?;
        answer.await.map_err(|_| shut_down())?
    }
}

pub(super) fn shut_down() -> Error {
    Error::Breakdown("the database has been shut down".to_owned())
}

type Requests = mpsc::UnboundedReceiver<Request>;

/// Returns how cleaning up went. Other failures go to whoever asked.
async fn keep(spec: Spec, ready: Reply<Login>, mut requests: Requests) -> Result<()> {
    let Some(login) = spec.login() else { return keep_container(&spec, ready, requests).await };
    let entering = async { Ok((login.clone(), Connection::open(&login.lobby()).await?)) };
    match serve(entering, ready, &mut requests).await {
        Some(catalog) => catalog.drop_all().await,
        None => Ok(()),
    }
}

#[cfg(feature = "containers")]
async fn keep_container(spec: &Spec, ready: Reply<Login>, mut requests: Requests) -> Result<()> {
    use super::container::{Container, Image};

    let found = tokio::select! {
        found = Image::find(spec.kind()) => found,
        _ = requests.recv() => return Ok(()),
    };
    match async { Container::start(found?).await }.await {
        Ok(container) => {
            serve(container.enter(), ready, &mut requests).await;
            container.remove().await
        }
        Err(error) => {
            let _ = ready.send(Err(error));
            Ok(())
        }
    }
}

#[cfg(not(feature = "containers"))]
async fn keep_container(spec: &Spec, ready: Reply<Login>, _: Requests) -> Result<()> {
    let _ = ready.send(Err(Error::Input(format!(
        "this build starts no containers: give a {}:// URL, or build with the cargo feature \
         `containers`",
        spec.kind()
    ))));
    Ok(())
}

/// Logs in, then answers requests until told to stop.
async fn serve(
    entering: impl Future<Output = Result<(Login, Connection)>>,
    ready: Reply<Login>,
    requests: &mut Requests,
) -> Option<Catalog> {
    let entered = tokio::select! {
        entered = entering => entered,
        // Until the server is ready, the only possible request is to stop.
        _ = requests.recv() => return None,
    };
    let _ = ready.send(entered.as_ref().map(|(login, _)| login.clone()).map_err(Error::clone));
    let (login, lobby) = entered.ok()?;
    let mut catalog = Catalog::new(login, lobby);
    loop {
        match requests.recv().await {
            Some(Request::Create(reply)) if reply.is_closed() => {}
            Some(Request::Create(reply)) => drop(reply.send(catalog.create().await)),
            Some(Request::Check(reply)) => drop(reply.send(catalog.check().await)),
            Some(Request::Stop) | None => return Some(catalog),
        }
    }
}
