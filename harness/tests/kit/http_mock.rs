//! A loopback server with the reference facade behind it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use jeeflow_tck::{
    operations::{Call, Outcome},
    target::{InProcess, Session, Stack},
};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub headers: Vec<String>,
    pub body: Value,
}

/// A status line's code and any further header lines, and a body.
pub type Response = (&'static str, String);

pub struct Mock {
    pub url: String,
    pub requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// Serves `/wf/…` and `/api/reset`, except where `instead` gives a response.
    pub fn start(
        with_samples: bool,
        instead: impl Fn(&Request) -> Option<Response> + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests: Arc<Mutex<Vec<Request>>> = Arc::default();
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            let mut session = runtime.block_on(InProcess::reference().open()).unwrap();
            runtime.block_on(reset(&mut *session, with_samples));
            for mut stream in listener.incoming().flatten() {
                let request = read(&stream);
                log.lock().unwrap().push(request.clone());
                let (status, body) = instead(&request).unwrap_or_else(|| {
                    runtime.block_on(answer(&mut *session, &request, with_samples))
                });
                let length = body.len();
                let head =
                    format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}");
                // The kit hangs up on a body that is too long.
                let _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
            }
        });
        Self { url, requests }
    }
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let mut headers: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = headers.remove(0).split(' ').nth(1).unwrap().to_owned();
    let length = headers.iter().find_map(|line| line.strip_prefix("content-length: "));
    let body = serde_json::from_reader(reader.take(length.unwrap().parse().unwrap())).unwrap();
    Request { path, headers, body }
}

async fn answer(session: &mut dyn Session, request: &Request, with_samples: bool) -> Response {
    match request.path.strip_prefix("/wf/") {
        Some(action) => ("200 OK", flow(session, action, &request.body).await.to_string()),
        None if request.path.starts_with("/api/reset") => {
            reset(session, with_samples).await;
            ("204 No Content", String::new())
        }
        None => ("404 Not Found", "no such path".into()),
    }
}

async fn reset(session: &mut dyn Session, with_samples: bool) {
    let args = json!({"database": {"kind": "memory"}, "host": {}});
    session.call(&Call::new("host.reset", args)).await.unwrap();
    if with_samples {
        let sample = json!({"content": include_str!("../../../flows/decision.json")});
        assert_eq!(flow(session, "processDefine/deploy", &sample).await["code"], 0);
    }
}

async fn flow(session: &mut dyn Session, action: &str, args: &Value) -> Value {
    let call = Call::new("facade.flow", json!({"action": action, "args": args}));
    match session.call(&call).await.unwrap().outcome {
        Outcome::Value(envelope) => envelope,
        other => panic!("{other:?}"),
    }
}
