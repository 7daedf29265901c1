// Names the emotion in each still that the contact_sheet example wrote, with face-api's network.
// Usage: npm install && node judge.js FOLDER
const fs = require("fs");
const path = require("path");
const { PNG } = require("pngjs");
const faceapi = require("@vladmandic/face-api/dist/face-api.node-wasm.js");

// The judge has no class for contempt.
const CLASSES = {
  neutral: "neutral", happiness: "happy", sadness: "sad", anger: "angry",
  fear: "fearful", disgust: "disgusted", surprise: "surprised",
};

async function scores(file) {
  const png = PNG.sync.read(fs.readFileSync(file));
  const rgb = Int32Array.from(png.data.filter((_, i) => i % 4 < 3));
  const image = faceapi.tf.tensor3d(rgb, [png.height, png.width, 3], "int32");
  const read = (detector) => faceapi.detectSingleFace(image, detector).withFaceLandmarks().withFaceExpressions();
  // The quick detector misses some faces, which says nothing about their expression.
  const face =
    (await read(new faceapi.TinyFaceDetectorOptions({ inputSize: 224, scoreThreshold: 0.5 }))) ??
    (await read(new faceapi.SsdMobilenetv1Options()));
  image.dispose();
  return face ? face.expressions.asSortedArray() : [{ expression: "no face", probability: 1 }];
}

async function main(folder) {
  await faceapi.tf.setBackend("wasm");
  const models = path.join(path.dirname(require.resolve("@vladmandic/face-api/package.json")), "model");
  for (const net of ["tinyFaceDetector", "ssdMobilenetv1", "faceLandmark68Net", "faceExpressionNet"]) {
    await faceapi.nets[net].loadFromDisk(models);
  }
  const files = fs.readdirSync(folder);
  let [right, total] = [0, 0];
  for (const [emotion, wanted] of Object.entries(CLASSES)) {
    const stills = files.filter((file) => file.endsWith(`.${emotion}.png`));
    const misses = [];
    for (const still of stills) {
      const [best] = await scores(path.join(folder, still));
      if (best.expression !== wanted) {
        misses.push(`${still.split(".")[0]}: ${best.expression} ${best.probability.toFixed(2)}`);
      }
    }
    console.log(`${emotion} ${stills.length - misses.length}/${stills.length} ${misses.join(", ")}`);
    right += stills.length - misses.length;
    total += stills.length;
  }
  console.log(`all ${right}/${total}`);
}

main(process.argv[2]);
