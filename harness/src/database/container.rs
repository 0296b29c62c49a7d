//! Throwaway MySQL and Postgres servers in Docker.

use std::{error::Error as StdError, time::Duration};

use testcontainers::{
    ContainerAsync, GenericImage, ImageExt,
    bollard::{
        errors::Error as DockerError, models::PortBinding, query_parameters::InspectImageOptions,
    },
    core::{IntoContainerPort, Mount, client::docker_client_instance},
    runners::AsyncRunner,
};
use tokio::time::{interval, timeout};

use super::{
    Kind,
    connection::{Connection, Fault},
    login::{Login, random_word, redact},
};
use crate::{Error, Result};

const LOOPBACK: &str = "127.0.0.1";
const DOCKER_LIMIT: Duration = Duration::from_secs(20);
const PULL_LIMIT: Duration = Duration::from_secs(900);
const BOOT_LIMIT: Duration = Duration::from_secs(180);
const LOGIN_INTERVAL: Duration = Duration::from_millis(40);

/// How to start the official image, or one that behaves like it, for speed and not for durability.
struct Recipe {
    kind: Kind,
    image: &'static str,
    image_variable: &'static str,
    port: u16,
    user: &'static str,
    password_variable: &'static str,
    data_directory: &'static str,
    variables: &'static [(&'static str, &'static str)],
    arguments: &'static [&'static str],
}

const MYSQL: Recipe = Recipe {
    kind: Kind::Mysql,
    image: "mysql:8.4",
    image_variable: "JEEFLOW_TCK_MYSQL_IMAGE",
    port: 3306,
    user: "root",
    password_variable: "MYSQL_ROOT_PASSWORD",
    data_directory: "/var/lib/mysql",
    variables: &[("MYSQL_INITDB_SKIP_TZINFO", "1")],
    // With `loose`, another version of the server ignores an option that it lacks.
    arguments: &[
        "--skip-log-bin",
        "--max-connections=1000",
        "--performance-schema=OFF",
        "--innodb-doublewrite=0",
        "--innodb-flush-log-at-trx-commit=0",
        "--innodb-use-native-aio=OFF",
        "--loose-innodb-log-writer-threads=OFF",
        "--loose-innodb-redo-log-capacity=32M",
        "--loose-auto-generate-certs=OFF",
        "--loose-sha256-password-auto-generate-rsa-keys=OFF",
        "--loose-mysqlx=OFF",
    ],
};

const POSTGRES_DATA: &str = "/var/lib/postgresql/data";
const POSTGRES: Recipe = Recipe {
    kind: Kind::Postgres,
    image: "postgres:17",
    image_variable: "JEEFLOW_TCK_POSTGRES_IMAGE",
    port: 5432,
    user: "postgres",
    password_variable: "POSTGRES_PASSWORD",
    data_directory: POSTGRES_DATA,
    // Naming a zone spares initdb a search through all of them.
    variables: &[("PGDATA", POSTGRES_DATA), ("POSTGRES_INITDB_ARGS", "--no-sync"), ("TZ", "UTC")],
    arguments: &[
        "--max_connections=1000",
        "--fsync=off",
        "--synchronous_commit=off",
        "--full_page_writes=off",
    ],
};

/// An image that Docker holds.
pub(super) struct Image {
    recipe: &'static Recipe,
    name: String,
}

impl Image {
    /// Pulls the image if need be. Unlike starting it, this is safe to cancel.
    pub async fn find(kind: Kind) -> Result<Self> {
        let recipe = if kind == Kind::Mysql { &MYSQL } else { &POSTGRES };
        let chosen = std::env::var(recipe.image_variable).ok().filter(|name| !name.is_empty());
        let image = Self { recipe, name: chosen.unwrap_or_else(|| recipe.image.to_owned()) };
        let no_docker = |cause| {
            Error::Breakdown(format!(
                "--db {kind} needs Docker, which cannot be reached: {cause}. Start Docker, or name \
                 a server of your own with --db {kind}://USER:PASSWORD@HOST:PORT"
            ))
        };
        let docker = within(DOCKER_LIMIT, docker_client_instance()).await.map_err(no_docker)?;
        let held = async {
            match docker.inspect_image(&image.name, None::<InspectImageOptions>).await {
                Ok(_) => Ok(true),
                Err(DockerError::DockerResponseServerError { .. }) => Ok(false),
                Err(error) => Err(error),
            }
        };
        if !within(DOCKER_LIMIT, held).await.map_err(no_docker)? {
            let pulled = within(PULL_LIMIT, image.generic().pull_image()).await;
            let _ = pulled
                .map_err(|cause| image.failure("is not here and cannot be pulled", &cause))?;
        }
        Ok(image)
    }

    fn generic(&self) -> GenericImage {
        // The colon of a registry's port comes before a slash. That of a digest is put back as it was.
        match self.name.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => GenericImage::new(name, tag),
            _ => GenericImage::new(self.name.as_str(), "latest"),
        }
    }

    fn failure(&self, what: &str, cause: &str) -> Error {
        let Recipe { kind, image_variable, .. } = self.recipe;
        Error::Breakdown(format!(
            "the image {} {what}: {cause}. Name another in {image_variable}, or a server of your \
             own with --db {kind}://USER:PASSWORD@HOST:PORT",
            self.name
        ))
    }
}

pub(super) struct Container {
    image: Image,
    password: String,
    running: ContainerAsync<GenericImage>,
}

impl Container {
    pub async fn start(image: Image) -> Result<Self> {
        let recipe = image.recipe;
        let password = random_word()? + &random_word()?;
        let request = image
            .generic()
            .with_exposed_port(recipe.port.tcp())
            .with_label("jeeflow-tck", std::process::id().to_string())
            .with_mount(Mount::tmpfs_mount(recipe.data_directory))
            .with_env_var(recipe.password_variable, &password)
            .with_cmd(recipe.arguments.iter().copied())
            .with_host_config_modifier(|host| {
                let any_port = PortBinding { host_ip: Some(LOOPBACK.to_owned()), host_port: None };
                host.publish_all_ports = Some(false);
                host.port_bindings =
                    Some([(format!("{}/tcp", recipe.port), Some(vec![any_port]))].into());
            });
        let request = (recipe.variables.iter())
            .fold(request, |request, (name, value)| request.with_env_var(*name, *value));
        let started = request.start().await;
        let running = started.map_err(|error| image.failure("did not start", &chain(&error)))?;
        Ok(Self { image, password, running })
    }

    /// Waits until a login over TCP works. The images' first, temporary server takes none.
    pub async fn enter(&self) -> Result<(Login, Connection)> {
        let cause = match timeout(BOOT_LIMIT, self.keep_knocking()).await {
            Ok(Ok(entered)) => return Ok(entered),
            Ok(Err(cause)) => cause,
            Err(_) => format!(
                "no login on {LOOPBACK} worked in {BOOT_LIMIT:?} (Docker must run on this machine)"
            ),
        };
        let log = within(DOCKER_LIMIT, self.running.stderr_to_vec()).await.unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        let tail = lines[lines.len().saturating_sub(5)..].join(" | ");
        let cause = redact(&format!("{cause}; its log ends {tail:?}"), [&self.password]);
        Err(self.image.failure("did not become ready", &cause))
    }

    pub async fn remove(self) -> Result<()> {
        let id = self.running.id().to_owned();
        match self.running.rm().await {
            Ok(()) => Ok(()),
            Err(error) if chain(&error).contains("No such container") => Ok(()),
            Err(error) => Err(Error::Breakdown(format!(
                "{}. Remove it with: docker rm --force {id}",
                chain(&error)
            ))),
        }
    }

    async fn keep_knocking(&self) -> Result<(Login, Connection), String> {
        let Recipe { kind, user, port, .. } = self.image.recipe;
        let port = within(DOCKER_LIMIT, self.running.get_host_port_ipv4(*port)).await?;
        let login = Login::parse(&format!("{kind}://{user}:{}@{LOOPBACK}:{port}", self.password))
            .map_err(|error| error.to_string())?;
        let mut pace = interval(LOGIN_INTERVAL);
        loop {
            pace.tick().await;
            match Connection::try_open(&login.lobby()).await {
                Ok(lobby) => return Ok((login, lobby)),
                Err(Fault::Refused(cause)) => return Err(cause),
                Err(Fault::Broken(_)) => {}
            }
            if !within(DOCKER_LIMIT, self.running.is_running()).await? {
                return Err("the container exited".to_owned());
            }
        }
    }
}

async fn within<T, E: StdError + 'static>(
    limit: Duration,
    call: impl Future<Output = Result<T, E>>,
) -> Result<T, String> {
    let answer = timeout(limit, call).await.map_err(|_| format!("no answer in {limit:?}"))?;
    answer.map_err(|error| chain(&error))
}

/// An error with its root cause, which Docker's client leaves out of its own message.
fn chain(error: &(dyn StdError + 'static)) -> String {
    let message = error.to_string();
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    match root.map(ToString::to_string) {
        Some(root) if !message.contains(&root) => format!("{message}: {root}"),
        _ => message,
    }
}
