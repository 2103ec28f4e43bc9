//! simavr's processor, through the object that is built from `cpp/avr/simulator.cpp`.

use std::ffi::{c_int, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

pub const RAM_SIZE: usize = 1 << 16;
pub const FLASH_SIZE: usize = 1 << 17;
/// The address of the stack pointer, whose own value is that of the next byte to be pushed.
const STACK_POINTER: usize = 0x5d;

/// As `simulator.cpp` declares it. What it points to is never freed.
#[repr(C)]
pub struct Cpu {
    avr: *mut c_void,
    run: unsafe extern "C" fn(*mut c_void) -> u32,
    pc: *mut u32,
    cycles: *mut u64,
    budget: *mut u64,
    ram: *mut [u8; RAM_SIZE],
    flash: *mut [u8; FLASH_SIZE],
}

// SAFETY: it alone refers to its processor, and simavr keeps no state for a thread.
unsafe impl Send for Cpu {}

impl Cpu {
    /// # Safety
    /// `simulator` was built from `simulator.cpp`.
    pub unsafe fn new(simulator: &Path) -> Result<Self> {
        type Open = unsafe extern "C" fn(*mut Cpu, u32, u32) -> c_int;
        let mut cpu = MaybeUninit::uninit();
        // SAFETY: as the caller promises. The object stays loaded, and fills `cpu` when it succeeds.
        unsafe {
            let object = unix::Library::open(Some(simulator), RTLD_NOW | RTLD_LOCAL)
                .with_context(|| format!("cannot load {}", simulator.display()))?;
            let open = *ManuallyDrop::new(object).get::<Open>("psc_open")?;
            let opened = open(cpu.as_mut_ptr(), RAM_SIZE as u32, FLASH_SIZE as u32);
            ensure!(opened != 0, "simavr cannot simulate an ATmega328P");
            Ok(cpu.assume_init())
        }
    }

    /// Runs one instruction, and more until `cycles` are spent. They must all be in the flash.
    #[inline(always)]
    pub fn run(&mut self, cycles: u8) {
        // SAFETY: the fields are this processor's, and any address of 16 bits is in its memory.
        unsafe {
            *self.budget = cycles.into();
            *self.pc = (self.run)(self.avr);
        }
    }

    /// The address of the next instruction, in bytes.
    #[inline(always)]
    pub fn pc(&self) -> u32 {
        // SAFETY: the field is this processor's.
        unsafe { *self.pc }
    }

    #[inline(always)]
    pub fn jump(&mut self, address: u32) {
        // SAFETY: the field is this processor's.
        unsafe { *self.pc = address }
    }

    #[inline(always)]
    pub fn cycles(&self) -> u64 {
        // SAFETY: the field is this processor's.
        unsafe { *self.cycles }
    }

    /// It begins with the 32 registers.
    #[inline(always)]
    pub fn ram(&self) -> &[u8; RAM_SIZE] {
        // SAFETY: it has this size, and changes only through `&mut self`.
        unsafe { &*self.ram }
    }

    #[inline(always)]
    pub fn ram_mut(&mut self) -> &mut [u8; RAM_SIZE] {
        // SAFETY: as for `ram`.
        unsafe { &mut *self.ram }
    }

    pub fn flash_mut(&mut self) -> &mut [u8; FLASH_SIZE] {
        // SAFETY: as for `ram`.
        unsafe { &mut *self.flash }
    }

    /// The 16 bits at an address, or in a pair of registers.
    #[inline(always)]
    pub fn word(&self, at: usize) -> u16 {
        u16::from_le_bytes([self.ram()[at], self.ram()[at + 1]])
    }

    #[inline(always)]
    pub fn store(&mut self, at: usize, bytes: &[u8]) {
        self.ram_mut()[at..][..bytes.len()].copy_from_slice(bytes);
    }

    #[inline(always)]
    pub fn stack(&self) -> u16 {
        self.word(STACK_POINTER)
    }

    pub fn set_stack(&mut self, address: u16) {
        self.store(STACK_POINTER, &address.to_le_bytes());
    }
}
