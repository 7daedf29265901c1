use std::{
    iter,
    sync::{
        Mutex, PoisonError,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use cpal::{
    FromSample, SampleFormat, SizedSample,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use resonant_mind::{Audio, Error, ErrorKind};
use rtrb::{Consumer, Producer, RingBuffer};

use super::SoundSource;

const SUBJECT: &str = "cannot use the microphone";
/// Sound is lost when it is not read for this many seconds.
const BUFFER_SECONDS: usize = 4;

/// The system's default input, through cpal. It is opened when first read, on a thread of its own,
/// and closed when this is dropped.
#[derive(Debug, Default)]
pub struct MicrophoneDevice(Mutex<Option<Connection>>);

#[derive(Debug)]
struct Connection {
    news: Receiver<Result<Input, Error>>,
    input: Option<Input>,
    /// The thread keeps the stream until this is dropped.
    _alive: Sender<()>,
}

#[derive(Debug)]
struct Input {
    samples: Consumer<f32>,
    rate: u32,
}

impl SoundSource for MicrophoneDevice {
    fn read(&mut self, _: Duration) -> Result<Audio, Error> {
        let connection = match self.0.get_mut().unwrap_or_else(PoisonError::into_inner) {
            Some(connection) => connection,
            closed => closed.insert(connect()?),
        };
        for news in connection.news.try_iter() {
            connection.input = Some(news?);
        }
        Ok(match &mut connection.input {
            Some(Input { samples, rate }) => {
                Audio::new(Vec::from_iter(iter::from_fn(|| samples.pop().ok())), *rate)
            }
            None => Audio::new([], 1),
        })
    }
}

fn connect() -> Result<Connection, Error> {
    let ((tell, news), (alive, dropped)) = (mpsc::channel(), mpsc::channel());
    let run = move || match open(&tell) {
        Ok(_stream) => dropped.iter().for_each(drop),
        Err(cause) => drop(tell.send(Err(ErrorKind::Io.about(SUBJECT)(cause)))),
    };
    let thread = thread::Builder::new().name("microphone".into());
    thread.spawn(run).map_err(ErrorKind::Io.about(SUBJECT))?;
    Ok(Connection {
        news,
        input: None,
        _alive: alive,
    })
}

fn open(tell: &Sender<Result<Input, Error>>) -> Result<cpal::Stream, Box<dyn std::error::Error>> {
    let device = cpal::default_host().default_input_device();
    let device = device.ok_or("the system has no input device")?;
    let config = device.default_input_config()?;
    let rate = config.sample_rate();
    let (producer, samples) = RingBuffer::new(rate as usize * BUFFER_SECONDS);
    let build = match config.sample_format() {
        SampleFormat::F32 => build::<f32>,
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::U8 => build::<u8>,
        SampleFormat::U16 => build::<u16>,
        other => return Err(format!("it gives {other} samples").into()),
    };
    let stream = build(&device, config.into(), producer, tell.clone())?;
    stream.play()?;
    tell.send(Ok(Input { samples, rate })).ok();
    Ok(stream)
}

fn build<T: SizedSample>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    mut producer: Producer<f32>,
    tell: Sender<Result<Input, Error>>,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    use cpal::ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
    let channels = usize::from(config.channels.max(1));
    let record = move |samples: &[T], _: &_| {
        for frame in samples.chunks(channels) {
            let sum: f32 = frame.iter().map(|it| it.to_sample::<f32>()).sum();
            producer.push(sum / channels as f32).ok();
        }
    };
    let fail = move |error: cpal::Error| {
        if !matches!(error.kind(), DeviceChanged | RealtimeDenied | Xrun) {
            tell.send(Err(ErrorKind::Io.about(SUBJECT)(error))).ok();
        }
    };
    device.build_input_stream(config, record, fail, None)
}
