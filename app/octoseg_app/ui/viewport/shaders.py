"""The programs that draw points: as discs, or as cubes, with sizes in metres."""

# `size` is a disc's diameter; below 0 it is a cube's side. Both lie flat at their centre's depth.
VERTEX = """//VTK::System::Dec
//VTK::CustomUniforms::Dec
in vec4 vertexMC;
in vec4 scalarColor;
in float size;
uniform mat4 MCDCMatrix;
flat out vec3 color;
flat out vec3 ray;
flat out float roundness;
const float CUBE_SPAN = 1.9;

void main() {
    gl_Position = MCDCMatrix * vertexMC;
    float pixels = abs(size) * pixelsAMetre / gl_Position.w;
    vec2 slope = gl_Position.xy / gl_Position.w * slopeAtEdge;
    color = scalarColor.rgb;
    ray = vec3(slope, 1.0);
    if (size < 0.0) {
        gl_PointSize = max(pixels * CUBE_SPAN, 2.0);
        roundness = -CUBE_SPAN;
    } else {
        gl_PointSize = clamp(pixels, pixelRange.x, pixelRange.y);
        roundness = gl_PointSize < 3.0 ? 0.0 : 1.0;
    }
}
"""

DISCS = """//VTK::System::Dec
//VTK::Output::Dec
flat in vec3 color;
flat in float roundness;

void main() {
    vec2 place = gl_PointCoord - 0.5;
    if (dot(place, place) * roundness > 0.25) discard;
    gl_FragData[0] = vec4(color, 1.0);
}
"""

# Each pixel's ray is tested against a unit cube. Software rendering would pay for this on every
# disc too, hence a program of its own.
DISCS_AND_CUBES = """//VTK::System::Dec
//VTK::CustomUniforms::Dec
//VTK::Output::Dec
flat in vec3 color;
flat in vec3 ray;
flat in float roundness;

void main() {
    vec2 place = gl_PointCoord - 0.5;
    float light = 1.0;
    if (roundness < 0.0) {
        vec3 start = (right * place.x - up * place.y) * -roundness;
        vec3 along = right * ray.x + up * ray.y + forward + 1e-6;
        vec3 entries = (-0.5 * sign(along) - start) / along;
        vec3 exits = (0.5 * sign(along) - start) / along;
        float entry = max(entries.x, max(entries.y, entries.z));
        if (entry > min(exits.x, min(exits.y, exits.z))) discard;
        vec3 face = step(entry, entries);
        vec3 inFace = abs(start + along * entry) * (1.0 - face);
        float rim = max(inFace.x, max(inFace.y, inFace.z));
        light = min(dot(face, vec3(0.62, 0.8, 1.0)), 1.0) * (rim > 0.43 ? 0.68 : 1.0);
    } else if (dot(place, place) * roundness > 0.25) {
        discard;
    }
    gl_FragData[0] = vec4(color * light, 1.0);
}
"""
