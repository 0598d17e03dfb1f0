//! Takes the terminal over, draws until the user quits, and gives it back as it was.

use super::screen::{self, FRAME_LINES, Line};
use super::view::View;
use super::{Key, Live};
use anyhow::{Context, Result};
use crossterm::event::{self, Event};
use crossterm::style::PrintStyledContent;
use crossterm::terminal::{self, Clear, ClearType, DisableLineWrap, EnableLineWrap};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use std::io::{self, Write};
use std::time::{Duration, Instant};

/// Between two snapshots.
const REFRESH: Duration = Duration::from_millis(500);
/// Between two looks at whether to stop.
const TICK: Duration = Duration::from_millis(100);

struct Terminal {
    /// What is on the screen.
    lines: Vec<Line>,
}

pub fn run(title: &str, live: &Live, sort: Key, is_stopped: impl Fn() -> bool) -> Result<()> {
    let mut terminal = Terminal::enter().context("cannot take over the terminal")?;
    let (mut view, mut snapshot, mut taken, mut has_changed) =
        (View { sort, ..View::default() }, live.snapshot(), Instant::now(), true);
    while !is_stopped() {
        live.check()?;
        let pause = if snapshot.silence.is_some() { REFRESH } else { TICK };
        if !view.is_paused && taken.elapsed() >= pause {
            (snapshot, taken, has_changed) = (live.snapshot(), Instant::now(), true);
        }
        let (width, height) = terminal::size()?;
        if std::mem::take(&mut has_changed) {
            terminal.draw(screen::lines(title, &snapshot, &mut view, (width, height)))?;
        }
        if event::poll(TICK)? {
            let page = usize::from(height).saturating_sub(FRAME_LINES);
            match event::read()? {
                Event::Key(key) if view.press(key, page).is_break() => break,
                Event::Resize(..) => terminal.lines.clear(),
                _ => {}
            }
            has_changed = true;
        }
    }
    Ok(())
}

impl Terminal {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let entered = Self { lines: Vec::new() };
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, cursor::Hide)?;
        Ok(entered)
    }

    /// Only the lines that have changed, and in one write, so that a slow link does not flicker.
    fn draw(&mut self, lines: Vec<Line>) -> io::Result<()> {
        let mut bytes = Vec::new();
        let has_changed = |(at, line): &(u16, _)| self.lines.get(usize::from(*at)) != Some(*line);
        for (number, line) in (0..).zip(&lines).filter(has_changed) {
            queue!(bytes, cursor::MoveTo(0, number), Clear(ClearType::CurrentLine))?;
            line.iter().try_for_each(|piece| queue!(bytes, PrintStyledContent(piece.clone())))?;
        }
        self.lines = lines;
        let mut out = io::stdout().lock();
        out.write_all(&bytes).and_then(|()| out.flush())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // A terminal that has gone needs nothing back.
        let _ = execute!(io::stdout(), cursor::Show, EnableLineWrap, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
