use bevy::{ecs::system::SystemParam, prelude::*};
use resonant_mind::{Proposal, text};

use super::{Floor, Members};
use crate::{Member, Player, Scripted};

/// Knows who is present, and who speaks after whom.
#[derive(SystemParam)]
pub(crate) struct Seating<'w, 's> {
    seated: Query<'w, 's, (&'static Member, Has<Player>)>,
    scripted: Query<'w, 's, (), With<Scripted>>,
}

impl Seating<'_, '_> {
    /// Who has to answer the line that `speaker` is ending, if anyone in particular.
    pub fn expected(
        &self,
        members: &Members,
        floor: &Floor,
        speaker: Entity,
        Proposal { line, chosen, .. }: &Proposal,
    ) -> Option<Entity> {
        let others = || members.iter().filter(|&it| it != speaker);
        let find = |is_it: &dyn Fn(&Member) -> bool| {
            others().find(|&it| self.seated.get(it).is_ok_and(|(member, _)| is_it(member)))
        };
        let addressee = find(&|member| Some(&member.id) == line.addressee.as_ref());
        let named = find(&|it| line.reaches(&it.id) && text::has_phrase(&line.text, &it.name));
        if chosen.is_none() {
            let answered = floor
                .last
                .map(|it| it.0)
                .filter(|&it| it != speaker && self.is_player(speaker) && !self.is_scripted(it));
            return addressee.or(named).or(answered);
        }
        // Two agents who keep asking each other questions would talk over a third for ever.
        let rounds = 2 * members.len() as u32;
        let is_left_out = |it| floor.spoke_at.get(&it).unwrap_or(&0) + rounds < floor.turns;
        let asked = named.filter(|_| line.text.contains('?') && !others().any(is_left_out));
        asked.or(addressee.filter(|&it| self.is_player(it)))
    }

    /// Whose turn follows `speaker`'s: the one who is expected, or whoever has been silent longest.
    pub fn after(
        &self,
        members: &Members,
        floor: &Floor,
        speaker: Entity,
        expected: Option<Entity>,
    ) -> Option<Entity> {
        let present = self.present(members);
        let others = present.iter().copied().filter(|&it| it != speaker);
        let others = others.filter(|&it| !self.is_scripted(it));
        let quietest = others.min_by_key(|it| floor.spoke_at.get(it));
        let next = expected.filter(|it| present.contains(it)).or(quietest);
        next.filter(|&it| !self.is_scripted(it))
    }

    pub fn is_scripted(&self, member: Entity) -> bool {
        self.scripted.contains(member)
    }

    pub fn is_player(&self, member: Entity) -> bool {
        self.seated
            .get(member)
            .is_ok_and(|(_, is_player)| is_player)
    }

    pub fn present(&self, members: &Members) -> Vec<Entity> {
        members
            .iter()
            .filter(|&it| self.seated.contains(it))
            .collect()
    }
}
