//! What each template knows. `prompts.toml` says what the names mean.

const PUBLIC: &str = "name partner others setting language";
const PRIVATE: &str = "role facts background personality samples traits knowledge sold bought goals aim covers \
    has_uncovered_secret released secrets turn leads opening closing last_word situation recalled \
    remembered remembered_answers trust warmth mood tom tom.belief tom.desire tom.intention tom.emotion";
/// The last two are always false.
const DIRECTED: &str = "direction move stance manner answer price offer offer_is_enough agreed settled buys ware \
    has_named_price gives_ground asked_for_price pressed cover confession deed refused reason voice \
    cue quantity sold_out unstocked asked_for_limit partner_bargains";
const HEARD: &str = "speaker observation observation.speech observation.emotion observation.weights \
    observation.expression observation.confidence observation.cues observation.whispered";
/// Keys of version 1 that nothing reads.
const RETIRED: &str = "reply.cliches reply.introductions reply.fillers guard.prying \
    guard.admissions guard.denials guard.agreements guard.handshakes guard.limit_words \
    guard.price_words guard.bargaining deed.refusals deed.negations deed.bounds deed.question \
    deed.request farewell.phrases farewell.system farewell.line farewell.question";

pub(super) fn is_retired(template: &str) -> bool {
    RETIRED.split(' ').any(|it| it == template)
}

/// `name` may be a path, such as `tom.belief`.
pub(super) fn is_known(template: &str, name: &str) -> bool {
    let (section, key) = template.split_once('.').unwrap_or_default();
    let shared = match section {
        "reply" | "judges" | "guard" | "paper" => [PRIVATE, DIRECTED],
        "reaction" | "deed" | "bark" => [PRIVATE, ""],
        _ => ["", ""],
    };
    let own = match (section, key.trim_end_matches("_stem")) {
        (_, "scene") => "summary",
        (_, "heard") => HEARD,
        (_, "inferred") => "earlier",
        (_, "decided") => "best_judge scores scores.empathy scores.strategy scores.coherence",
        (_, "said" | "guess" | "candidate") => "text emotion",
        ("reply", "emotion" | "line" | "line_start" | "leaves") => "draft",
        ("reading", _) => "examples said heard shown goal",
        ("lookup", _) => "examples role notes heard",
        ("order" | "terms" | "way_out", _) => "examples said heard sold bought lines",
        ("filter", _) => "text emotion",
        ("bark", _) => "event earlier draft",
        ("suggestions", _) => "said heard draft price ware quantity buys",
        ("guard", _) => "text number fact",
        ("deed", _) => "action argument about price asked",
        ("paper", _) => "count number judge text emotion",
        _ => "",
    };
    let name = name.split('.').take(2).collect::<Vec<_>>().join(".");
    let mut known = [PUBLIC, own]
        .into_iter()
        .chain(shared)
        .flat_map(|it| it.split(' '));
    known.any(|it| it == name)
}
