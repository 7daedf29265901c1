use crate::{Direction, DirectionKind, Move, Secret};

/// What to do about a line that is near the `touched` secret in meaning, or that pries at large.
pub(crate) fn guard_secret(
    secrets: &[Secret],
    touched: Option<usize>,
    made: Move,
    may_tell: impl Fn(&Secret) -> bool,
) -> Option<Direction> {
    let any = secrets.iter().rfind(|it| may_tell(it)).or(secrets.first());
    let touched = touched.and_then(|index| secrets.get(index));
    let secret = touched.or(any.filter(|_| made == Move::Pry))?;
    let kind = match may_tell(secret) {
        true => DirectionKind::Confess,
        false => DirectionKind::Cover,
    };
    Some(Direction {
        secret: Some(secret.id.clone()),
        ..kind.into()
    })
}
