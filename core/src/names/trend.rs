//! Tells which fields of a family are its ids: those that still bring new values. A camera's number
//! stops doing so once every camera has been seen, and a timestamp never does.
//!
//! The target and the host both choose by this, so that they fold alike.

use crate::bound::at_most;
use crate::limits::FIELDS;
use crate::model::fields::Choice;

/// So many values may be those of things that turn up one after the other.
const FEW_VALUES: u32 = 16;

/// What one field has done in the family's members so far.
#[derive(Clone, Copy, Default)]
pub struct Trend {
    /// Distinct values.
    pub values: u16,
    /// How many members there were when the last of them came.
    pub grew_at: u16,
}

impl Trend {
    /// Whether its last new value came no more than half again as long ago as is usual for it.
    fn is_growing(self, members: u16) -> bool {
        let since = u32::from(members.saturating_sub(self.grew_at)).saturating_sub(2);
        let values = u32::from(self.values);
        values > 1 && since.wrapping_mul(values) / 3 <= u32::from(members) / 2
    }
}

/// `trends` are those of the fields, in their order. The choice is never empty.
///
/// @relation(DATA-14, scope=function)
#[inline(never)]
pub fn choose_ids(trends: &[Trend], members: u16) -> Choice {
    let all = || at_most!(FIELDS, trends.iter().rev());
    let growing = || all().filter(|trend| trend.is_growing(members));
    let most = growing().map(|trend| u32::from(trend.values)).max();
    let latest = all().map(|trend| trend.grew_at).max().unwrap_or(0);
    let is_id = |trend: &Trend| match most {
        Some(most) => {
            trend.is_growing(members) && u32::from(trend.values) > FEW_VALUES.min(most / 2)
        }
        None => trend.grew_at == latest,
    };
    Choice(all().fold(0, |ids, trend| ids << 1 | u16::from(is_id(trend))))
}
