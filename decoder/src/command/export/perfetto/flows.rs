//! The way of each input through a chain: a slice for each stage, joined by a flow.

use super::proto::{self, Event, Value};
use super::slices::{self, Lanes};
use super::{Packets, time};
use crate::command::export::Passage;
use crate::report::{Identity, Name};
use anyhow::Result;

/// `flow` tells it from all other inputs.
pub(super) fn write(
    &Passage { chain, journey, origins }: &Passage<'_>,
    flow: u64,
    lanes: &mut Lanes,
    packets: &mut Packets<'_>,
) -> Result<()> {
    let chain_name = Name::Known(chain.name.clone()).printable();
    for (place, leg) in journey.legs.iter().enumerate() {
        let origin = origins[&leg.run];
        let name = Identity::of_any(origin.run, leg.row).name.printable();
        let start = time(origin, leg.monotonic_ns);
        let extent = start..start.saturating_add(leg.duration_ns);
        let lane = format!("{chain_name} (chain), {}: {name}", place + 1);
        let track_uuid = slices::lane(lanes, packets, origin, lane, &extent)?;
        let debug_annotations = slices::annotations([
            ("chain", Some(Value::Text(chain_name.clone()))),
            ("id", journey.id.map(Value::Unsigned)),
            ("wait_ns", (place > 0).then_some(Value::Unsigned(leg.wait_ns))),
            ("latency_ns", Some(Value::Unsigned(journey.latency_ns))),
            ("limit_ns", chain.max_ns.map(Value::Unsigned)),
        ]);
        let is_last = place + 1 == journey.legs.len();
        let begin = Event {
            r#type: if extent.is_empty() { proto::INSTANT } else { proto::SLICE_BEGIN },
            track_uuid,
            name: Some(name),
            categories: vec!["chain".into()],
            debug_annotations,
            flow_ids: Vec::from_iter((!is_last).then_some(flow)),
            terminating_flow_ids: Vec::from_iter(is_last.then_some(flow)),
            level: None,
        };
        packets.event(extent.start, begin)?;
        if !extent.is_empty() {
            let end = Event { r#type: proto::SLICE_END, track_uuid, ..Default::default() };
            packets.event(extent.end, end)?;
        }
    }
    Ok(())
}
