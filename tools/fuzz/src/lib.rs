//! Each reader that we wrote, as a function of any bytes. None may panic, hang or run out of memory.

use std::{fs, sync::LazyLock};

use bevy_resonant_minds::{
    Headless, face,
    mind::{Identity, MemberId, Observation, Prompts, Reasoner, ScriptedModel, Secret, View},
    prelude::*,
};
use futures_lite::future::block_on;
use resonant_authoring::{OpenFile, import};
use resonant_language::internals;

/// Gives `None` if it refused the bytes.
pub type Reader = fn(&[u8]) -> Option<()>;

/// Each has a folder of the same name in `cases`.
pub const READERS: [(&str, Reader); 7] = [
    ("dialogue", dialogue),
    ("answer", answer),
    ("card", card),
    ("persona", persona),
    ("save", save),
    ("safetensors", safetensors),
    ("tflite", |bytes| face::to_onnx(bytes).map(drop)),
];

/// A goal, and then what a player says and what the model writes in turn, with `|` between.
fn dialogue(bytes: &[u8]) -> Option<()> {
    static PROMPTS: LazyLock<Prompts> = LazyLock::new(Prompts::default);
    let mut parts = str::from_utf8(bytes).ok()?.split('|');
    let (mut mara, tom) = (
        Persona::named("Mara"),
        Identity::new(MemberId::new("Tom"), "Tom"),
    );
    mara.secrets
        .push(Secret::new("wine", "She hides smuggled wine."));
    let mut view = View::new(mara.into(), "An inn.", vec![tom.clone()]);
    view.goals.extend(parts.next().map(Into::into));
    let model = ScriptedModel::default();
    let reasoner = Reasoner::new(std::sync::Arc::new(model.clone()), PROMPTS.clone());
    for [heard, written] in Vec::from_iter(parts.take(6)).as_chunks().0 {
        resonant_voice::spell_out(written);
        view.history
            .hear(tom.clone(), Observation::of_words(*heard));
        model
            .queue([(*heard, *written), ("calm", *heard)])
            .fill_in("belief", written);
        let proposal = block_on(reasoner.propose(view.clone(), drop)).ok()?;
        view.history.perform(&proposal);
    }
    Some(())
}

/// What a server's model wrote.
fn answer(bytes: &[u8]) -> Option<()> {
    let (content, names) = (str::from_utf8(bytes).ok()?, ["emotion", "line"]);
    internals::so_far(content, &names);
    internals::misplaced(content, &names);
    internals::whole(content, &names).map(|values| assert_eq!(values.len(), names.len()))
}

/// Whatever is imported can be written, and read again.
fn card(bytes: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let (card, out) = (folder.path().join("card"), folder.path().join("out"));
    fs::write(&card, bytes).unwrap();
    import(&[card]).ok()?.value.write(&out).unwrap();
    resonant_authoring::read_personas(&out).unwrap();
    Some(())
}

/// Whatever opens can be edited and saved.
fn persona(bytes: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let opened = ["ron", "json"].map(|format| {
        let path = folder.path().join(format!("a.persona.{format}"));
        fs::write(&path, bytes).unwrap();
        let mut file = OpenFile::<Persona>::open(&path).ok()?.value;
        let mut edited = file.saved().clone();
        edited.name = "Marit".into();
        edited.facts.insert(0, "She is tall.".into());
        edited.secrets.pop();
        file.overwrite(&edited).unwrap();
        assert_eq!(
            *OpenFile::<Persona>::open(&path).unwrap().value.saved(),
            edited
        );
        Some(())
    });
    opened.into_iter().flatten().next()
}

/// Whatever loads can be played on.
fn save(bytes: &[u8]) -> Option<()> {
    let saved: SavedMinds = serde_json::from_slice(bytes).ok()?;
    let mut app = Headless::new(Models::text_only(ScriptedModel::default()));
    let inn = app.world_mut().spawn(Conversation::new("An inn.")).id();
    app.spawn_agent(Persona::named("Mara"), InConversation(inn));
    let tom = app
        .world_mut()
        .spawn((Player::named("Tom"), InConversation(inn)))
        .id();
    app.update();
    saved.restore(app.world_mut());
    app.world_mut().entity_mut(tom).say("Where am I from?");
    app.run_to_rest();
    serde_json::to_vec(&SavedMinds::capture(app.world_mut())).unwrap();
    Some(())
}

/// A model's three JSON files and its tensors' header, a line each, and then their data.
fn safetensors(bytes: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut parts = bytes.splitn(5, |&byte| byte == b'\n');
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json"] {
        fs::write(folder.path().join(name), parts.next()?).unwrap();
    }
    let (header, data) = (parts.next()?, parts.next()?);
    let tensors = [&(header.len() as u64).to_le_bytes(), header, data].concat();
    fs::write(folder.path().join("model.safetensors"), tensors).unwrap();
    let out = folder.path().join("model.gguf");
    internals::to_gguf(folder.path(), &out, internals::Precision::Q4, &|_, _| ()).ok()
}
