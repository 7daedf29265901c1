//! Whose request goes to the server next.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use resonant_mind::{Error, ErrorKind, Priority};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

/// A request is refused when this many are ahead of it, so lower priorities cannot crowd it out.
const MOST_AHEAD: usize = 1024;

/// Lets a limited number of requests run at once, by priority and then by arrival.
pub(super) struct Queue {
    limit: usize,
    state: Mutex<State>,
}

struct State {
    arrivals: u64,
    running: usize,
    waiting: BTreeMap<Place, Arc<Notify>>,
    opens_at: Instant,
}

/// Where a request stands in the order. It keeps this when it is sent again.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Place(Reverse<Priority>, u64);

/// A request that is waiting or running. Dropping it makes way for the next.
pub(super) struct Turn<'a> {
    queue: &'a Queue,
    place: Place,
}

impl Queue {
    pub fn new(limit: usize) -> Self {
        let state = Mutex::new(State {
            arrivals: 0,
            running: 0,
            waiting: BTreeMap::new(),
            opens_at: Instant::now(),
        });
        Self { limit, state }
    }

    pub fn admit(&self, priority: Priority) -> Result<Place, Error> {
        let mut state = self.state();
        state.arrivals += 1;
        let place = Place(Reverse(priority), state.arrivals);
        if state.waiting.range(..place).count() >= MOST_AHEAD {
            let message = format!("{MOST_AHEAD} requests are already waiting for the server");
            return Err(Error::new(ErrorKind::Busy, message));
        }
        Ok(place)
    }

    pub async fn turn(&self, place: Place) -> Turn<'_> {
        let bell = Arc::new(Notify::new());
        self.state().waiting.insert(place, bell.clone());
        let turn = Turn { queue: self, place };
        loop {
            let closed_until = {
                let mut state = self.state();
                let is_next = state.waiting.keys().next() == Some(&place);
                if !is_next || state.running == self.limit {
                    None
                } else if state.opens_at > Instant::now() {
                    Some(state.opens_at)
                } else {
                    state.waiting.remove(&place);
                    state.running += 1;
                    state.call_next();
                    return turn;
                }
            };
            match closed_until {
                Some(time) => sleep_until(time).await,
                None => bell.notified().await,
            }
        }
    }

    /// Starts no request for this long: a server that asks for a pause asks it of them all.
    pub fn pause(&self, wait: Duration) {
        let mut state = self.state();
        state.opens_at = state.opens_at.max(Instant::now() + wait);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn call_next(&self) {
        if let Some(bell) = self.waiting.values().next() {
            bell.notify_one();
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.queue.state();
        if state.waiting.remove(&self.place).is_none() {
            state.running -= 1;
        }
        state.call_next();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_pause_holds_everyone_and_the_player_still_goes_first() {
        let (queue, start) = (Queue::new(1), Instant::now());
        queue.pause(Duration::from_secs(30));
        queue.pause(Duration::from_secs(1));
        let order = Mutex::new(Vec::new());
        let run = async |priority| {
            let _turn = queue.turn(queue.admit(priority).unwrap()).await;
            assert_eq!(start.elapsed().as_secs(), 30);
            order.lock().unwrap().push(priority);
        };
        tokio::join!(run(Priority::Normal), run(Priority::Player));
        assert_eq!(*order.lock().unwrap(), [Priority::Player, Priority::Normal]);
    }
}
