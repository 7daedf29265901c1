//! The threads that draw faces.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

use bevy::{prelude::*, tasks::available_parallelism};
use resonant_face::{FrameSource, Pose};
use resonant_mind::{Error, ErrorKind, Frame};

use crate::bridge::Ticket;

/// The threads end when this is dropped.
#[derive(Resource)]
pub(super) struct Painters(Sender<Arc<Easel>>);

impl Painters {
    /// Waking a painter costs more than a sprite does, so a frame's easels go together.
    pub fn take_up(&self, easels: Vec<Arc<Easel>>) {
        easels.into_iter().for_each(|it| drop(self.0.send(it)));
    }
}

impl Default for Painters {
    fn default() -> Self {
        let (sender, receiver) = mpsc::channel();
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 0..(available_parallelism() / 4).clamp(1, 4) {
            let receiver = receiver.clone();
            thread::Builder::new()
                .name("resonant faces".into())
                .spawn(move || work(&receiver))
                .expect("a process that runs Bevy can start a thread");
        }
        Self(sender)
    }
}

fn work(queue: &Mutex<Receiver<Arc<Easel>>>) {
    let next = || queue.lock().ok()?.recv().ok();
    while let Some(easel) = next() {
        easel.paint();
    }
}

#[derive(Debug)]
pub(super) struct Order {
    pub source: Arc<dyn FrameSource>,
    pub moment: f64,
    pub pose: Pose,
    pub _ticket: Ticket,
}

/// Where one face's buffer passes between the game and a painter. Nobody draws under its lock.
#[derive(Debug)]
pub(super) struct Easel(Mutex<Stage>);

#[derive(Debug)]
enum Stage {
    Free(Frame),
    Waiting(Frame, Order),
    Drawing,
    Drawn(Result<Frame, Error>),
}

impl Easel {
    /// An order that is still waiting is replaced, so a late frame is dropped and never queued.
    /// Gives whether this one was taken. An easel that now needs a painter joins `waiting`.
    pub fn order(self: &Arc<Self>, order: Order, waiting: &mut Vec<Arc<Self>>) -> bool {
        let mut stage = self.stage();
        match &mut *stage {
            Stage::Free(frame) => {
                *stage = Stage::Waiting(mem::take(frame), order);
                waiting.push(self.clone());
            }
            Stage::Waiting(_, stale) => *stale = order,
            Stage::Drawing | Stage::Drawn(_) => return false,
        }
        true
    }

    /// Whether a painter has begun, so that it is too late to change the order.
    pub fn is_taken(&self) -> bool {
        matches!(*self.stage(), Stage::Drawing | Stage::Drawn(_))
    }

    /// Lends a finished frame to `show`, which may swap its buffer for another.
    pub fn collect(&self, show: impl FnOnce(&mut Frame)) -> Option<Result<(), Error>> {
        let mut stage = self.stage();
        let Stage::Drawn(drawn) = &mut *stage else {
            return None;
        };
        let outcome = drawn.as_mut().map(show).map_err(|error| error.clone());
        *stage = Stage::Free(drawn.as_mut().map(mem::take).unwrap_or_default());
        Some(outcome)
    }

    fn paint(&self) {
        let Stage::Waiting(mut frame, order) = mem::replace(&mut *self.stage(), Stage::Drawing)
        else {
            unreachable!("an easel is queued once for each time that it starts to wait");
        };
        let draw = AssertUnwindSafe(|| order.source.draw(order.moment, &order.pose, &mut frame));
        let drawn = panic::catch_unwind(draw);
        let crashed = |_| Error::new(ErrorKind::ModelFailed, "a face crashed while it was drawn");
        *self.stage() = Stage::Drawn(drawn.map(|()| frame).map_err(crashed));
    }

    fn stage(&self) -> MutexGuard<'_, Stage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Easel {
    fn default() -> Self {
        Self(Mutex::new(Stage::Free(default())))
    }
}
