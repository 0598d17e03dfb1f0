//! Writes the logs of three processes that hand on ten frames a second.

use crate::logs::{SECOND, Writer};
use crate::supervised::MS;
use rangekeeper_core::frame::records::*;
use rangekeeper_core::frame::stages::{Packed, Passage};
use rangekeeper_core::rules::chains::Stage;

pub const STAGES: [&str; 3] = ["capture #", "detect #", "actuate #"];
pub const PROGRAMS: [&str; 3] = ["camera", "perception", "control"];
pub const CHAIN: &str =
    "[[chain]]\nname = 'camera to brake'\nstages = ['capture #', 'detect #', 'actuate #']\n";

/// A frame is captured in 2 ms, waits 3, is detected, waits 1, and is acted on in 4: 10 ms and its detection.
pub struct Stack<'a> {
    pub seconds: u64,
    /// By the frame's number, unless it gets no further.
    pub detection_ns: &'a dyn Fn(u64) -> Option<u64>,
    pub boots: [&'a str; 3],
    pub first_run: u64,
    pub has_chain: bool,
}

/// Of 100 frames, ten are dropped, five take 70 ms and the others 30. The limit is 50.
pub const STACK: Stack<'_> = Stack {
    seconds: 10,
    detection_ns: &|frame| match frame % 20 {
        3 | 13 => None,
        7 => Some(60 * MS),
        _ => Some(20 * MS),
    },
    boots: ["one"; 3],
    first_run: 1,
    has_chain: true,
};

impl Writer {
    pub fn program(&mut self, name: &str, boot: &str) -> &mut Self {
        self.text(space::FACT, fact::EXECUTABLE, format!("/opt/{name}"));
        self.text(space::FACT, fact::BOOT_ID, boot)
    }
}

impl Stack<'_> {
    pub fn log(&self) -> Vec<u8> {
        [0, 1, 2].map(|stage| self.process(stage)).concat()
    }

    /// It has a frame for each second.
    pub fn process(&self, stage: usize) -> Vec<u8> {
        let (mut log, mut number) = (Writer::new(self.first_run + stage as u64), 0);
        log.program(PROGRAMS[stage], self.boots[stage]).range(1, STAGES[stage]);
        if self.has_chain {
            log.text(space::CHAINS, 1, definition());
        }
        for second in 0..self.seconds {
            if second > 0 {
                log.next_window();
            }
            let (mut packed, mut durations) = (Packed::new(log.header.monotonic_ns), Vec::new());
            for id in 10 * second..10 * second + 10 {
                let Some((from_ns, duration_ns)) = self.instance(stage, id) else { continue };
                let end_ns = id * SECOND / 10 + from_ns + duration_ns;
                packed
                    .push(&Passage { row: 1, number, has_id: true, end_ns, duration_ns, id })
                    .unwrap();
                durations.push(duration_ns);
                number += 1;
            }
            if self.has_chain {
                log.record(Record::Stages(packed.bytes()));
            }
            log.samples(1, &durations);
        }
        log.finish()
    }

    fn instance(&self, stage: usize, frame: u64) -> Option<(u64, u64)> {
        match stage {
            0 => Some((0, 2 * MS)),
            1 => Some((5 * MS, (self.detection_ns)(frame)?)),
            _ => Some((6 * MS + (self.detection_ns)(frame)?, 4 * MS)),
        }
    }
}

fn definition() -> Vec<u8> {
    STAGES.iter().fold(Vec::new(), |bytes, name| {
        let (chain, max_ns) = if bytes.is_empty() { ("camera to brake", 50 * MS) } else { ("", 0) };
        let (chain, name) = (chain.as_bytes(), name.as_bytes());
        let stage = Stage { chain, max_ns, name, has_domain: false, domain: b"", process: b"" };
        postcard::to_extend(&stage, bytes).unwrap()
    })
}
