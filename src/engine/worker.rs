//! A worker's loop, the same in a thread and in a web worker.

use std::collections::HashMap;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures::channel::mpsc::{self, UnboundedSender};
use futures::future::{AbortHandle, abortable};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, Stream, StreamExt};

use super::job::ReplyChannel;
use super::wire::{self, JobId, Order, Report};
use super::{Engine, jobs};
use crate::source::{JobScope, cache, http};
use crate::task::{self, Throttle};

const UPDATES_UNDER_WAY: usize = 4;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Runs the jobs that `orders` bring, side by side, until the orders end.
pub async fn serve(engine: Engine, orders: impl Stream<Item = Vec<u8>>, post: impl Fn(Vec<u8>) + 'static) {
    let post: Rc<dyn Fn(Vec<u8>)> = Rc::new(post);
    let mut orders = pin!(orders.fuse());
    let mut running = FuturesUnordered::new();
    let mut controls: HashMap<JobId, (AbortHandle, UnboundedSender<()>)> = HashMap::new();
    loop {
        let message = futures::select_biased! {
            message = orders.next() => match message {
                Some(message) => message,
                None => return,
            },
            id = running.select_next_some() => {
                controls.remove(&id);
                continue;
            }
        };
        match wire::decode::<Order>(&message) {
            Ok((Order::Run(id, name), job)) => {
                let (permit, permits) = mpsc::unbounded();
                for _ in 0..UPDATES_UNDER_WAY {
                    let _ = permit.unbounded_send(());
                }
                let line = ReplyChannel { id, post: post.clone(), permits: permits.into() };
                let (work, abort) = abortable(run(&engine, name, job.to_vec(), line));
                controls.insert(id, (abort, permit));
                running.push(work.map(move |_| id));
            }
            Ok((Order::Cancel(id), _)) => controls.remove(&id).into_iter().for_each(|(abort, _)| abort.abort()),
            Ok((Order::Consumed(id), _)) => {
                if let Some((_, permit)) = controls.get(&id) {
                    let _ = permit.unbounded_send(());
                }
            }
            Ok((Order::CacheBudget(bytes), _)) => cache::set_budget(bytes),
            Err(_) => return,
        }
    }
}

async fn run(engine: &Engine, name: String, job: Vec<u8>, line: ReplyChannel) {
    let id = line.id;
    let post = line.post.clone();
    let report = {
        let post = post.clone();
        move |report: Report| wire::encode(&(id, report)).into_iter().for_each(&*post)
    };
    let runner = match jobs::find(&name).await {
        Ok(runner) => runner,
        Err(error) => return report(Report::Failed(error)),
    };
    let throttle = Throttle::new(PROGRESS_INTERVAL, PROGRESS_INTERVAL);
    let report_progress = report.clone();
    let listener = Rc::new(move |progress| {
        if throttle.is_due() {
            report_progress(Report::Progress(progress));
        }
    });
    let scope = Rc::<JobScope>::default();
    let mut work = task::watching(listener, scope.run(runner(engine, &job, line))).boxed_local();
    let mut told = http::fetched_bytes();
    let mut told_wait = None;
    let counted = std::future::poll_fn(|context| {
        let poll = work.poll_unpin(context);
        if http::fetched_bytes() != told {
            told = http::fetched_bytes();
            report(Report::Fetched(told));
        }
        let wait = scope.wait().as_deref().cloned();
        if wait != told_wait {
            told_wait.clone_from(&wait);
            report(Report::Waiting(wait));
        }
        poll
    });
    match counted.await {
        Ok(done) => post(done),
        Err(error) => report(Report::Failed(error)),
    }
}
