//! Bounds the time and the stack of demangling. The parser backtracks, so a few dozen crafted bytes
//! keep it busy for years, and it cannot be interrupted: it gets a thread that can be left behind.

use super::Names;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

/// Enough for the deepest recursion in an unoptimised build.
const STACK_BYTES: usize = 64 << 20;
/// For one symbol. A real one takes a few milliseconds at most.
const TIMEOUT: Duration = Duration::from_secs(1);
/// Time beyond this for a symbol counts against `ALL_DELAYS`.
const USUAL: Duration = Duration::from_millis(50);
/// Once symbols have been this late in all, no more are tried.
const ALL_DELAYS: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Worker {
    thread: Option<(Sender<String>, Receiver<Option<Names>>)>,
    delays: Duration,
}

impl Worker {
    pub fn demangle(&mut self, symbol: &str) -> Option<Names> {
        if self.delays >= ALL_DELAYS {
            return None;
        }
        let (symbols, answers) = self.thread.take().or_else(spawn)?;
        let asked = Instant::now();
        symbols.send(symbol.into()).ok()?;
        let answer = answers.recv_timeout(TIMEOUT);
        self.delays += asked.elapsed().saturating_sub(USUAL);
        self.thread = answer.is_ok().then_some((symbols, answers));
        answer.ok()?
    }
}

fn spawn() -> Option<(Sender<String>, Receiver<Option<Names>>)> {
    let ((ask, symbols), (answer, answers)) = (mpsc::channel::<String>(), mpsc::channel());
    let work = move || symbols.iter().try_for_each(|it| answer.send(super::demangle(&it)));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).ok()?;
    Some((ask, answers))
}
