//! A Perfetto trace. Each run is a group of tracks: its incidents, its threads, its rows' counters, and
//! its stages of chains.

mod counters;
mod flows;
mod proto;
mod slices;

use super::{Exporter, Origin, Passage, Sample, signed};
use crate::command::incident::Incident;
use crate::command::render::notes;
use crate::report::RunId;
use anyhow::Result;
use counters::Counters;
use prost::Message;
use proto::Counter;
use slices::{Lanes, Slices};
use std::collections::HashMap;
use std::io::Write;

pub struct Trace<'a> {
    packets: Packets<'a>,
    counters: Counters,
    lanes: Lanes,
    flows: u64,
}

struct Packets<'a> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    tracks: u64,
    /// The track that holds each run's others.
    runs: HashMap<RunId, u64>,
}

impl<'a> Trace<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        let packets = Packets { out, buffer: Vec::new(), tracks: 0, runs: HashMap::new() };
        Self { packets, counters: Counters::default(), lanes: Lanes::default(), flows: 0 }
    }
}

impl Exporter for Trace<'_> {
    fn sample(&mut self, sample: &Sample<'_>) -> Result<()> {
        self.counters.add(sample, &mut self.packets)
    }

    fn passage(&mut self, passage: &Passage<'_>) -> Result<()> {
        self.flows += 1;
        flows::write(passage, self.flows, &mut self.lanes, &mut self.packets)
    }

    fn incident(&mut self, origin: Origin<'_>, incident: &Incident) -> Result<()> {
        Slices { lanes: &mut self.lanes, packets: &mut self.packets, origin, incident }.write()
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.counters.finish(&mut self.packets)
    }
}

impl Packets<'_> {
    fn run(&mut self, Origin { summary, .. }: Origin<'_>) -> Result<u64> {
        if let Some(track) = self.runs.get(&summary.id) {
            return Ok(*track);
        }
        let track =
            self.track(None, format!("{}, run {}", notes::process(summary), summary.id), None)?;
        self.runs.insert(summary.id, track);
        Ok(track)
    }

    fn track(&mut self, parent: Option<u64>, name: String, kind: Option<Counter>) -> Result<u64> {
        self.tracks += 1;
        let track = proto::Track { uuid: self.tracks, name, parent_uuid: parent, counter: kind };
        self.write(proto::Packet { track_descriptor: Some(track), ..Default::default() })?;
        Ok(self.tracks)
    }

    fn event(&mut self, time: u64, event: proto::Event) -> Result<()> {
        let timestamp = Some(signed(time).cast_unsigned());
        self.write(proto::Packet { timestamp, track_event: Some(event), ..Default::default() })
    }

    fn write(&mut self, packet: proto::Packet) -> Result<()> {
        self.buffer.clear();
        let packet = Some(proto::Packet { trusted_packet_sequence_id: 1, ..packet });
        proto::Trace { packet }.encode(&mut self.buffer)?;
        Ok(self.out.write_all(&self.buffer)?)
    }
}

/// On a line without steps, so that no slice is torn from the window that it is in.
fn time(origin: Origin<'_>, monotonic_ns: u64) -> u64 {
    origin.run.calendar.steady(monotonic_ns).paired_ns().unwrap_or(monotonic_ns)
}
