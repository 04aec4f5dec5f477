import { quote, script, type Probe, type Text } from './probe.ts';

const connection = (servers: object[]) => `
  const peer = (window[Math.random()] = new RTCPeerConnection({ iceServers: ${quote(servers)} }));
  peer.createDataChannel('out');
  await peer.setLocalDescription();`;
const iceServer =
  (scheme: string, query = ''): Text =>
  (to) =>
    connection([
      { urls: `${scheme}:${to.address}:${to.port}${query}`, username: 'u', credential: 'c' },
    ]);
const remotePeer =
  (protocol: string, more = ''): Text =>
  (to) => `${connection([])}
  const other = new RTCPeerConnection();
  await other.setRemoteDescription(peer.localDescription);
  await peer.setRemoteDescription(await other.createAnswer());
  other.close();
  await peer.addIceCandidate({
    sdpMLineIndex: 0,
    candidate: 'candidate:1 1 ${protocol} 2122260223 ${to.address} ${to.port} typ host${more}',
  });`;

export const webRtc: Probe[] = [
  script('WebRTC: STUN', iceServer('stun'), { silent: true }),
  script('WebRTC: TURN over UDP', iceServer('turn', '?transport=udp'), { silent: true }),
  script('WebRTC: TURN over TCP', iceServer('turn', '?transport=tcp'), { silent: true }),
  script('WebRTC: TURN over TLS', iceServer('turns', '?transport=tcp'), { silent: true }),
  script('WebRTC: a peer over UDP', remotePeer('udp'), { silent: true }),
  script('WebRTC: a peer over TCP', remotePeer('tcp', ' tcptype passive'), { silent: true }),
];
