//! The worker's side: does the newest job in slices, and between them listens to the page.

mod answers;
mod dump_cache;
mod dump_release;
mod examine;
mod merge;
mod pastes;
mod unpacking;

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use js_sys::Date;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent, MessagePort};

use super::protocol::{Reply, Request, decode, encode};
use crate::base::Pace;
use answers::RequestHandler;

const SPARE_BYTES: usize = 32 << 20;
const SLICE_MS: f64 = 20.0;

type Job = (u32, Pin<Box<dyn Future<Output = Reply>>>);

struct Server {
    handler: Rc<RequestHandler>,
    job: RefCell<Option<Job>>,
    slice_ends: Rc<Cell<f64>>,
    /// A message here brings the next slice, after whatever the page has sent. A timer would
    /// wait 4 ms each time.
    slice_port: MessagePort,
    is_slice_scheduled: Cell<bool>,
}

pub fn serve() {
    let channel = MessageChannel::new().expect("a worker has message channels");
    let slice_ends = Rc::new(Cell::new(0.0));
    let pace = {
        let slice_ends = slice_ends.clone();
        Pace::pausing_when(move || Date::now() > slice_ends.get())
    };
    let server: &Server = Box::leak(Box::new(Server {
        handler: Rc::new(RequestHandler::new(pace)),
        job: RefCell::default(),
        slice_ends,
        slice_port: channel.port1(),
        is_slice_scheduled: Cell::new(false),
    }));
    let on_slice = Closure::<dyn Fn()>::new(|| server.work()).into_js_value();
    channel
        .port2()
        .set_onmessage(Some(on_slice.unchecked_ref()));
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(|event| server.receive(event));
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post(0, &Reply::Ready);
}

impl Server {
    fn receive(&self, event: MessageEvent) {
        match decode(event.data()) {
            (serial, Request::Find(words), _) => post(serial, &self.handler.find(&words)),
            (serial, Request::Open(span), _) => post(serial, &self.handler.open(span)),
            (serial, request, dumps) => {
                let job = self.handler.clone().answer(request, dumps);
                self.job.replace(Some((serial, Box::pin(job))));
                self.schedule_slice();
            }
        }
    }

    fn work(&self) {
        self.is_slice_scheduled.set(false);
        let Some((serial, mut job)) = self.job.take() else {
            return;
        };
        // The allocator grows the memory by just what it lacks, and each growth is slow.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(SPARE_BYTES)));
        self.slice_ends.set(Date::now() + SLICE_MS);
        let state = job.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        let so_far = self.handler.so_far.take();
        match state {
            Poll::Ready(reply) => post(serial, &reply),
            Poll::Pending => {
                so_far.inspect(|it| post(serial, it));
                if let Some(progress) = self.handler.pace.progress() {
                    post(serial, &Reply::Busy(progress));
                }
                self.job.replace(Some((serial, job)));
                self.schedule_slice();
            }
        }
    }

    fn schedule_slice(&self) {
        if !self.is_slice_scheduled.replace(true) {
            _ = self.slice_port.post_message(&JsValue::NULL);
        }
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(serial: u32, reply: &Reply) {
    let files = match reply {
        Reply::Unpacked(_, files) => &files[..],
        _ => &[],
    };
    let message = encode(serial, reply, files);
    scope()
        .post_message(&message)
        .expect("a reply can be cloned");
}
