//! The front end's side: workers started on demand, and jobs as futures that cancel when dropped.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::waits::Waits;
use crate::engine::Job;
use crate::engine::wire::{self, JobId, Order, Report};
use crate::source::http::Wait;
use crate::{Error, Result, task};

/// For the caches of all workers together.
const CACHE_BYTES: usize = 256 << 20;

/// Room for a segment of a parallel inflate.
const MIN_CACHE_BYTES: usize = 24 << 20;

pub trait Spawner {
    /// Starts a worker that answers to `inbox`.
    fn spawn(&self, inbox: Inbox) -> Box<dyn Port>;
}

/// The way to one worker. Dropping it ends the worker.
pub trait Port {
    fn send(&self, message: Vec<u8>);
}

/// Sorts one worker's messages by job.
#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<JobRoutes>>);

#[derive(Default)]
struct JobRoutes {
    jobs: HashMap<JobId, UnboundedSender<Vec<u8>>>,
    failure: Option<Error>,
}

impl Inbox {
    pub fn deliver(&self, message: Vec<u8>) {
        if let Ok((id, _)) = wire::decode::<JobId>(&message) {
            self.with(|routes| {
                // A job that was cancelled has no route any more.
                if let Some(job) = routes.jobs.get(&id) {
                    let _ = job.unbounded_send(message);
                }
            });
        }
    }

    /// Fails the worker's jobs. The pool starts another for the next one.
    pub fn fail(&self, failure: Error) {
        self.with(|routes| *routes = JobRoutes { jobs: HashMap::new(), failure: Some(failure) });
    }

    fn with<T>(&self, change: impl FnOnce(&mut JobRoutes) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Worker {
    port: Box<dyn Port>,
    inbox: Inbox,
    fetched_bytes: Cell<u64>,
}

impl Worker {
    fn order(&self, order: &Order) {
        wire::encode(order).into_iter().for_each(|message| self.port.send(message));
    }
}

/// One job under way.
struct RunningJob {
    worker: Rc<Worker>,
    id: JobId,
    messages: UnboundedReceiver<Vec<u8>>,
    ended: bool,
    waits: Rc<Waits>,
}

impl Drop for RunningJob {
    fn drop(&mut self) {
        self.worker.inbox.with(|routes| routes.jobs.remove(&self.id));
        self.waits.set(self.id, None);
        if !self.ended {
            self.worker.order(&Order::Cancel(self.id));
        }
    }
}

pub struct Pool {
    spawner: Box<dyn Spawner>,
    workers: RefCell<Vec<Option<Rc<Worker>>>>,
    next_id: Cell<JobId>,
    waits: Rc<Waits>,
    fetched_bytes: Cell<u64>,
    /// Locked while the workers share the computing of a held value.
    pub(super) computing: futures::lock::Mutex<()>,
}

impl Pool {
    pub fn new(spawner: impl Spawner + 'static, size: usize) -> Self {
        let workers = RefCell::new(vec![None; size.max(1)]);
        Self {
            spawner: Box::new(spawner),
            workers,
            next_id: Cell::new(0),
            waits: Rc::default(),
            computing: Default::default(),
            fetched_bytes: Cell::new(0),
        }
    }

    pub fn size(&self) -> usize {
        self.workers.borrow().len()
    }

    /// All that the workers have downloaded.
    pub fn fetched_bytes(&self) -> u64 {
        self.fetched_bytes.get()
    }

    /// Has `listener` told whenever the jobs' most pressing wait for a host changes or ends.
    pub fn on_wait(&self, listener: impl Fn(Option<Wait>) + 'static) {
        self.waits.listen(Rc::new(listener));
    }

    /// Starts the first `count` workers now, so that they are ready when a file arrives.
    pub fn warm_up(&self, count: usize) {
        for index in 0..count.min(self.size()) {
            self.worker(index);
        }
    }

    /// The workers that have been started.
    pub fn started(&self) -> Vec<usize> {
        (0..).zip(&*self.workers.borrow()).filter_map(|(index, worker)| worker.as_ref().map(|_| index)).collect()
    }

    /// Runs `job` on the first worker, which has the open files warm, and ignores its updates.
    pub async fn run<J: Job>(&self, job: &J) -> Result<J::Output> {
        self.run_quietly_on(0, job).await
    }

    pub async fn run_quietly_on<J: Job>(&self, worker: usize, job: &J) -> Result<J::Output> {
        self.run_on(worker, job, async |_| Ok(())).await
    }

    /// The job's progress goes to [`task::report`]. A failure of `on_update` cancels it.
    pub async fn run_on<J: Job>(
        &self,
        worker: usize,
        job: &J,
        mut on_update: impl AsyncFnMut(J::Update) -> Result<()>,
    ) -> Result<J::Output> {
        let job = wire::encode(job)?;
        let mut running = self.start(worker, J::NAME, &job)?;
        loop {
            let (message, is_update) = self.next_answer(&mut running).await?;
            let payload = wire::decode::<(JobId, Report)>(&message)?.1;
            if !is_update {
                return Ok(wire::decode(payload)?.0);
            }
            on_update(wire::decode(payload)?.0).await?;
            running.worker.order(&Order::Consumed(running.id));
        }
    }

    /// The next message that is an update or the output, and whether it is an update. Kept apart from
    /// [`Self::run_on`] so that it is compiled once and not once a job.
    async fn next_answer(&self, running: &mut RunningJob) -> Result<(Vec<u8>, bool)> {
        while let Some(message) = running.messages.next().await {
            let report = wire::decode::<(JobId, Report)>(&message)?.0.1;
            running.ended = matches!(report, Report::Done | Report::Failed(_));
            match report {
                Report::Progress(progress) => task::report(&progress.stage, progress.done, progress.total),
                Report::Fetched(total) => {
                    let added = total.saturating_sub(running.worker.fetched_bytes.get());
                    [&running.worker.fetched_bytes, &self.fetched_bytes]
                        .iter()
                        .for_each(|sum| sum.set(sum.get() + added));
                }
                Report::Waiting(wait) => self.waits.set(running.id, wait),
                Report::Update | Report::Done => return Ok((message, !running.ended)),
                Report::Failed(error) => return Err(error),
            }
        }
        let failure = running.worker.inbox.with(|routes| routes.failure.clone());
        Err(failure.unwrap_or_else(|| Error::WorkerDied("it gave no reason".to_owned())))
    }

    fn start(&self, worker: usize, name: &str, job: &[u8]) -> Result<RunningJob> {
        let worker = self.worker(worker);
        let id = self.next_id.replace(self.next_id.get().wrapping_add(1));
        let (sender, messages) = mpsc::unbounded();
        worker.inbox.with(|routes| routes.failure.is_none().then(|| routes.jobs.insert(id, sender)));
        worker.port.send([&wire::encode(&Order::Run(id, name.to_owned()))?, job].concat());
        Ok(RunningJob { worker, id, messages, ended: false, waits: self.waits.clone() })
    }

    /// A worker that has died is replaced.
    fn worker(&self, index: usize) -> Rc<Worker> {
        let size = self.size();
        let slot = &mut self.workers.borrow_mut()[index % size];
        slot.take_if(|worker| worker.inbox.with(|routes| routes.failure.is_some()));
        let spawn = || {
            let inbox = Inbox::default();
            let worker = Worker { port: self.spawner.spawn(inbox.clone()), inbox, fetched_bytes: Cell::new(0) };
            // The first worker answers every look at the data; the others only help with passes.
            let shares = if index.is_multiple_of(size) { size + 1 } else { 1 };
            worker.order(&Order::CacheBudget((CACHE_BYTES / (2 * size) * shares).max(MIN_CACHE_BYTES)));
            Rc::new(worker)
        };
        slot.get_or_insert_with(spawn).clone()
    }
}
