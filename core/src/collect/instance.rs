//! A sample as the log shows it: on the monotonic time line, with its parent and the name of its thread.

use crate::limits::HAS_SCOPES;
use crate::model::{Detail, Instance, Moment, RangeId, Sample, Tag, row_kind};
use crate::names::Names;

impl Sample {
    /// @relation(DATA-5, DATA-30, scope=function)
    pub fn instance(&self, duration_ns: u64, now: &Moment, names: &Names) -> Instance {
        let parent = Some(self.tag.parent()).filter(|parent| *parent != Tag::OUTERMOST);
        let is_started =
            || names.row(self.tag.row()).is_some_and(|it| it.0.kind() == row_kind::START_END);
        let is_scope = HAS_SCOPES && self.tag.parent() != RangeId::NONE && is_started();
        let parent = parent.filter(|parent| !names.rules.leaves_out(*parent));
        Instance {
            start_ns: now.monotonic_at(self.start),
            duration_ns,
            thread: self.thread,
            thread_name: names.threads.get(self.thread).0,
            parent: parent.map_or(0, |parent| parent.0),
            payload: self.value(),
            detail: Detail { is_scope, id: self.id },
        }
    }
}
