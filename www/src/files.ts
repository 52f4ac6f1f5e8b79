// The files that were dropped or picked. One from a folder has its path for a name.

/** The engine reads a dump by byte ranges of UTF-8, and PowerShell's `>` writes UTF-16. */
export async function inUtf8(file: File): Promise<File> {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isMarked = (first === 0xfe && second === 0xff) || (first === 0xff && second === 0xfe);
  if (!isMarked) return file;
  const decoder = new TextDecoderStream(first === 0xfe ? "utf-16be" : "utf-16le", { fatal: true });
  const text = file.stream().pipeThrough(decoder);
  const blob = await new Response(text.pipeThrough(new TextEncoderStream())).blob();
  return new File([blob], file.name);
}

export async function filesOf(from: DataTransfer | FileList): Promise<File[]> {
  if (!(from instanceof DataTransfer)) {
    const named = (it: File) =>
      it.webkitRelativePath ? new File([it], it.webkitRelativePath) : it;
    const files = [...from];
    return files.some((it) => it.webkitRelativePath) ? byName(files.map(named)) : files;
  }
  const dropped = [...from.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry).then(byName) : Promise.resolve(file ? [file] : []);
  });
  return (await Promise.all(dropped)).flat();
}

function byName(files: File[]): File[] {
  return files.sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    return [new File([file], entry.fullPath.slice(1))];
  }
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as File[]];
  // Each call gives only the next few.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (entries.length === 0) return files;
    const shown = entries.filter((it) => !it.name.startsWith("."));
    files.push(...(await Promise.all(shown.map(filesIn))).flat());
  }
}

export function save(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
